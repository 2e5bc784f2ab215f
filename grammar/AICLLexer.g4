// The tokens of readable and dense text, from aicl.ebnf.
//
// The longest match wins and then the first rule. WORD matches any whole run, so
// a run is of a class only if that class matches all of it.
//
// The reader runs this lexer as a saved table, so every input must match some
// rule, and there are no modes, actions or commands. Outside ASCII the rules may
// tell only white space from the rest.
lexer grammar AICLLexer;

LPAREN   : '(' ;
RPAREN   : ')' ;
LBRACKET : '[' ;
RBRACKET : ']' ;
LBRACE   : '{' ;
RBRACE   : '}' ;

NEWLINE : '\r' '\n'? | '\n' ;
SPACE   : [\p{White_Space}] ;
COMMENT : ';' ~[\r\n]* ;

BOOLEAN    : 'true' | 'false' ;
NULL       : 'null' ;
ROUTE      : '@' Id '>' ('@' Id | '*') ;
AGENT      : '@' Id ;
REF        : '#' Id ;
VARIABLE   : '$' Id ;
KEYWORD    : ':' Id ;
REPLY      : '^' '#'? Id ;
CONFIDENCE : '~0' ('.' Digits)? | '~1' ('.' '0'+)? ;
INSTANT    : Day 'T' DD ':' DD (':' DD ('.' Digits)?)? ('Z' | [+-] DD ':' DD) ;
DATE       : Day ;
DURATION   : 'P' (Days Clock? | Clock) ;

// Dense text only. A basic instant in UTC has the shape of a quantity, so it comes first.
BASIC_INSTANT : DD DD DD DD 'T' DD DD DD? ('Z' | [+-] [0-9] [0-9]? DD?) ;
HEADER        : [A-Za-z0-9_] [A-Za-z0-9_:/-]* '.' IdChar* Target ;
TARGET        : Target ;

NUMBER   : Number ;
QUANTITY : Number [A-Za-z%] [A-Za-z0-9/^%]* ;
SYMBOL   : [A-Za-z_] IdChar* | '=' | '!=' | [<>] '='? ;
STRING   : '"' (~["\\\u0000-\u001F] | '\\' (["\\/bfnrt] | 'u' Hex Hex Hex Hex))* '"' ;

// What is no atom: a Markdown fence, a faulty string, and any other run. A run
// may be a codebook's form; otherwise the reader explains the mistake.
FENCE      : '```' '`'* [A-Za-z0-9_.+-]* ;
BAD_STRING : '"' (~["\\\r\n] | '\\' ~[\r\n])* ["\\]? ;
WORD       : ~[\p{White_Space}()[\]{}";]+ ;

fragment Id     : [A-Za-z0-9_] IdChar* ;
fragment IdChar : [A-Za-z0-9_.:/-] ;
fragment Target : '>' ('@'? Id | '*') ;
fragment Number : [+-]? (Digits ('.' [0-9]*)? | '.' Digits) ([eE] [+-]? Digits)? ;
fragment Digits : [0-9]+ ;
fragment DD     : [0-9] [0-9] ;
fragment Hex    : [0-9A-Fa-f] ;
fragment Day    : DD DD '-' DD '-' DD ;

// Each alternative names the first part that is present, so that one at least is.
fragment Days
    : Digits 'Y' (Digits 'M')? (Digits 'W')? (Digits 'D')?
    | Digits 'M' (Digits 'W')? (Digits 'D')?
    | Digits 'W' (Digits 'D')?
    | Digits 'D'
    ;
fragment Clock   : 'T' (Digits 'H' (Digits 'M')? Seconds? | Digits 'M' Seconds? | Seconds) ;
fragment Seconds : Digits ('.' Digits)? 'S' ;
