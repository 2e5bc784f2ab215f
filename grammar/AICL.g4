// Readable text, from aicl.ebnf.
//
// The grammar is LL(1). For that, the visitor pairs keywords and map keys with
// their values. Atoms are listed in place because a rule for them would cost a
// tree node each.
parser grammar AICL;

options { tokenVocab = AICLLexer; }

// The reader hands over one top-level term at a time, and starts at form if it is one.
document : terms EOF ;

form
    : LPAREN (SYMBOL | WORD)
      ( BOOLEAN | NULL | ROUTE | AGENT | REF | VARIABLE | KEYWORD | REPLY | INSTANT | DATE
      | DURATION | NUMBER | QUANTITY | SYMBOL | STRING | WORD
      | CONFIDENCE
      | form | list | mapping
      )*
      RPAREN
    ;

list : LBRACKET terms RBRACKET ;

mapping : LBRACE terms RBRACE ;

terms
    : ( BOOLEAN | NULL | ROUTE | AGENT | REF | VARIABLE | KEYWORD | REPLY | INSTANT | DATE
      | DURATION | NUMBER | QUANTITY | SYMBOL | STRING | WORD
      | form | list | mapping
      )*
    ;
