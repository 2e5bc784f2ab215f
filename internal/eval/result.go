package eval

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/model"
	"github.com/aicl-go/aicl/internal/atomicfile"
)

const resultVersion = 1

// A Result is an evaluation, finished or not.
type Result struct {
	Version int `json:"version"`
	Settings
	Tokenizer string    `json:"tokenizer"`
	Modes     []Summary `json:"modes"`
	Trials    []Trial   `json:"trials"`
}

// A Summary adds up the trials of one mode.
type Summary struct {
	Mode     Mode            `json:"mode"`
	Cases    int             `json:"cases"`
	Answered int             `json:"answered"`
	Accuracy *float64        `json:"accuracy"` // correct replies over all replies; nil without any
	Outcomes map[Outcome]int `json:"outcomes"`
	Cost
}

// A Cost is in tokens. The result's tokenizer counts the first two, and the provider the others.
type Cost struct {
	Shown  int `json:"shown_tokens"`
	System int `json:"system_tokens"`
	Input  int `json:"input_tokens"`
	Output int `json:"output_tokens"`
}

// A Trial is a question, and once it was asked, the reply and the verdict.
type Trial struct {
	Case    string  `json:"case"`
	Mode    Mode    `json:"mode"`
	Digest  string  `json:"digest"` // of all that the model is sent
	Shown   string  `json:"shown"`
	Want    string  `json:"want"`
	Reply   *Reply  `json:"reply,omitempty"`
	Outcome Outcome `json:"outcome,omitempty"`
	Detail  string  `json:"detail,omitempty"`

	shownTokens, systemTokens int
}

// A Reply is what a model answered.
type Reply struct {
	Text   string `json:"text"`
	Stop   string `json:"stop"` // as model.Stop prints
	Input  int    `json:"input_tokens"`
	Output int    `json:"output_tokens"`
}

func replyOf(r model.Reply) *Reply {
	return &Reply{r.Text, r.Stop.String(), r.Usage.Input, r.Usage.Output}
}

func (t *Trial) record(q Question, reply *Reply) {
	switch t.Reply = reply; reply.Stop {
	case model.StopLimit.String():
		t.Outcome = CutOff
	case model.StopRefusal.String():
		t.Outcome = Refused
	default:
		t.Outcome, t.Detail = q.judge(reply.Text)
	}
}

func (r *Result) summarize() {
	r.Modes = nil
	for _, trial := range r.Trials {
		i := slices.IndexFunc(r.Modes, func(s Summary) bool { return s.Mode == trial.Mode })
		if i < 0 {
			i, r.Modes = len(r.Modes), append(r.Modes, Summary{Mode: trial.Mode, Outcomes: map[Outcome]int{}})
		}
		s := &r.Modes[i]
		s.Cases++
		s.Shown += trial.shownTokens
		s.System += trial.systemTokens
		if trial.Reply != nil {
			s.Answered++
			s.Outcomes[trial.Outcome]++
			s.Input += trial.Reply.Input
			s.Output += trial.Reply.Output
			s.Accuracy = new(float64(s.Outcomes[Correct]) / float64(s.Answered))
		}
	}
}

// Encode writes the result as indented JSON.
func (r *Result) Encode(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

func (r *Result) save(path string) error {
	if path == "" {
		return nil
	}
	r.summarize()
	return atomicfile.Write(path, r.Encode)
}

// resume returns a trial for each question, with the replies that r.File has. It refuses a file of which any would be lost.
// A run that sets no MaxTokens gets the file's, if that is a default, and else the model's.
func (r Run) resume() (*Result, error) {
	earlier, err := load(r.File)
	if err != nil {
		return nil, err
	}
	answered := slices.DeleteFunc(earlier.Trials, func(t Trial) bool { return t.Reply == nil })
	if r.MaxTokens == 0 && len(answered) > 0 && earlier.MaxTokens == model.DefaultMaxTokens {
		r.MaxTokens = earlier.MaxTokens
	}
	r.MaxTokens = cmp.Or(r.MaxTokens, model.MaxTokens(r.Answerer))
	if len(answered) > 0 && !reflect.DeepEqual(earlier.Settings, r.Settings) {
		settings, _ := json.Marshal(earlier.Settings) // it was read from JSON
		return nil, fmt.Errorf("%s holds a run with other settings, %s; repeat those, or name another file", r.File, settings)
	}
	replies, older := map[string]Trial{}, 0
	for _, trial := range answered {
		replies[r.identity(trial)] = trial
	}
	result := &Result{Version: resultVersion, Settings: r.Settings, Tokenizer: r.Tokenizer.Name()}
	systemTokens := map[string]int{}
	for _, q := range r.Questions {
		if _, counted := systemTokens[q.system]; !counted {
			systemTokens[q.system] = r.Tokenizer.Count(q.system)
		}
		trial := Trial{
			Case: q.name, Mode: q.mode, Digest: q.digest(), Shown: q.text, Want: q.want,
			shownTokens: r.Tokenizer.Count(q.text), systemTokens: systemTokens[q.system],
		}
		if saved, ok := replies[r.identity(trial)]; ok {
			delete(replies, r.identity(trial))
			if saved.Digest != trial.Digest {
				trial.Digest, older = saved.Digest, older+1
			}
			trial.record(q, saved.Reply)
		}
		result.Trials = append(result.Trials, trial)
	}
	if len(replies) > 0 {
		return nil, fmt.Errorf("%s holds replies to other cases or prompts than this run's; name another file", r.File)
	}
	if older > 0 {
		r.Warn(fmt.Sprintf("%d replies in %s answer the prompts or grammars of another release; name another file to measure this one's", older, r.File))
	}
	return result, nil
}

// identity tells trials apart. The prompts of the task Write are built in, and change from release to release.
func (r Run) identity(t Trial) string {
	if r.Task == Write {
		return strings.Join([]string{t.Case, string(t.Mode), t.Shown}, "\x00")
	}
	return t.Digest
}

// load returns an empty result if path names no file with content.
func load(path string) (result Result, err error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && (!info.Mode().IsRegular() || info.Size() == 0) {
		return result, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return result, err
	}
	defer func() { _ = file.Close() }() // it was only read
	switch err := json.NewDecoder(codec.UTF8(file)).Decode(&result); {
	case result.Version > resultVersion && result.Task != "":
		return result, fmt.Errorf("%s has version %d, and this aicl reads version %d; name another file", path, result.Version, resultVersion)
	case err != nil || result.Version != resultVersion || result.Task == "":
		return result, fmt.Errorf("%s exists and is no result of aicl eval; name another file", path)
	}
	return result, nil
}
