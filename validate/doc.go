// Package validate checks AICL messages, alone and against the conversation so
// far, and knows what each one opens and closes.
//
// A [Log] takes a message at a time with [Log.Add], or in two steps with
// [Log.Try] and [Log.Commit] where a message may be turned away. At any point
// [Log.Unfinished] reports what is left open, and [Log.Open], [Log.Answerable]
// and [Log.Lookup] answer questions about the state. [Explain] describes each
// finding, and [Agreements] pairs proposals with their acceptances.
//
// A log also reads what messages say: it keeps the last word on each form, and
// with [Options.Vocabulary] it holds words to their types and each ok to the
// rules. [Log.Judge] gives that verdict as data, before the ok is sent.
package validate
