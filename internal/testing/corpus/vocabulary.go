package corpus

// Vocabulary declares every word of the log, with rules that each rollout keeps:
// one on its keys, one on a running total and one on a fact.
const Vocabulary = `(fact temp :args [(place symbol)] :ret (qty C))
(fact error-rate :args [(build text)] :keys {window duration} :ret (qty "%"))
(fact busy :args [(who agent)] :keys {from instant to instant})
(fact log-line :args [(service symbol) (line term)])
(fact frozen :args [(region text)] :source @ops)
(action meeting :keys {with (list agent) at instant dur (range PT5M PT8H)})
(action rollout :args [(build text)] :keys {region (in [eu-west-1 us-east-2])})
(rule known-builds :on (rollout $build :region $region)
  :must (and (calc:matches $build "^build-[0-9]+$") (in $region [eu-west-1 us-east-2])))
(rule few-repeats :on (rollout $build)
  :must (< (count (calc:earlier (rollout $build) 1)) 1000))
(rule no-freeze :on (rollout :region $region) :must (not (frozen $region)))
`

// Preamble is what must be told before the log for the rules of [Vocabulary] to hold.
const Preamble = "(tell #thaw @ops>* (not (frozen eu-west-1)) (not (frozen us-east-2)))\n"
