// Package coop lets agents cooperate in AICL.
//
// A conversation is a named log that only grows, and everything else that an
// agent knows is a fold over it, so a restart is a replay. A [Bus] carries the
// conversations: it checks each message at its door, gives it one position, and
// hands it to whoever follows. A [Store] keeps the bytes under a bus.
//
// A [Requester] gives a [Goal] to a [Hub], whose [Planner] splits it into tasks
// for each [Specialist]. An [Agent] follows a [Rule] and needs no hub.
//
// [NewMemoryStore] serves libraries and tests. Package natsstore keeps
// conversations in a folder or on a NATS cluster; this package does not link it.
package coop
