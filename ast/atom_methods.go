package ast

// The methods that make each atom type an [Atom].

// Position implements [Term].
func (a *Symbol) Position() Pos { return a.Pos }

// Position implements [Term].
func (a *Keyword) Position() Pos { return a.Pos }

// Position implements [Term].
func (a *Var) Position() Pos { return a.Pos }

// Position implements [Term].
func (a *Agent) Position() Pos { return a.Pos }

// Position implements [Term].
func (a *Route) Position() Pos { return a.Pos }

// Position implements [Term].
func (a *Ref) Position() Pos { return a.Pos }

// Position implements [Term].
func (a *Reply) Position() Pos { return a.Pos }

// Position implements [Term].
func (a *String) Position() Pos { return a.Pos }

// Position implements [Term].
func (a *Bool) Position() Pos { return a.Pos }

// Position implements [Term].
func (a *Null) Position() Pos { return a.Pos }

// Position implements [Term].
func (a *Number) Position() Pos { return a.Pos }

// Position implements [Term].
func (a *Quantity) Position() Pos { return a.Pos }

// Position implements [Term].
func (a *Instant) Position() Pos { return a.Pos }

// Position implements [Term].
func (a *Date) Position() Pos { return a.Pos }

// Position implements [Term].
func (a *Duration) Position() Pos { return a.Pos }

func (a *Symbol) String() string   { return a.Name }
func (a *Keyword) String() string  { return string(a.AppendTo(nil)) }
func (a *Var) String() string      { return string(a.AppendTo(nil)) }
func (a *Agent) String() string    { return string(a.AppendTo(nil)) }
func (a *Route) String() string    { return string(a.AppendTo(nil)) }
func (a *Ref) String() string      { return string(a.AppendTo(nil)) }
func (a *Reply) String() string    { return string(a.AppendTo(nil)) }
func (a *String) String() string   { return string(a.AppendTo(nil)) }
func (a *Bool) String() string     { return string(a.AppendTo(nil)) }
func (a *Null) String() string     { return string(a.AppendTo(nil)) }
func (a *Number) String() string   { return string(a.AppendTo(nil)) }
func (a *Quantity) String() string { return string(a.AppendTo(nil)) }
func (a *Instant) String() string  { return string(a.AppendTo(nil)) }
func (a *Date) String() string     { return string(a.AppendTo(nil)) }
func (a *Duration) String() string { return a.Text }

func (*Symbol) term()   {}
func (*Keyword) term()  {}
func (*Var) term()      {}
func (*Agent) term()    {}
func (*Route) term()    {}
func (*Ref) term()      {}
func (*Reply) term()    {}
func (*String) term()   {}
func (*Bool) term()     {}
func (*Null) term()     {}
func (*Number) term()   {}
func (*Quantity) term() {}
func (*Instant) term()  {}
func (*Date) term()     {}
func (*Duration) term() {}
