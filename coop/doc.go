// Package coop lets agents cooperate in AICL.
//
// A conversation is a named log that only grows, and everything else that an
// agent knows is a fold over it, so a restart is a replay. Package bus carries
// the conversations, and package client sends and awaits single messages.
//
// A [Requester] gives a [Goal] to a [Hub], whose [Planner] splits it into tasks
// for each [Specialist]. An [Agent] follows a [Rule] and needs no hub.
// A specialist may also serve the facts and actions of a vocabulary, each as a
// [Service]. Every agent takes a do on as package take describes, so that a
// condition or a rule stops an action before it happens.
//
// [NewMemoryStore] serves libraries and tests. Package natsstore keeps
// conversations in a folder or on a NATS cluster; this package does not link it.
package coop
