// Package validate checks AICL messages, alone and against the conversation so
// far, and knows what each one opens and closes.
//
// A [Log] takes a message at a time with [Log.Add], or in two steps with
// [Log.Try] and [Log.Commit] where a message may be turned away. At any point
// [Log.Unfinished] reports what is left open, and [Log.Open], [Log.Answerable]
// and [Log.Lookup] answer questions about the state. [Explain] describes each
// finding, and [Agreements] pairs proposals with their acceptances.
package validate
