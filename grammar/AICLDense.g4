// Dense text and drafts, from aicl.ebnf. It is AICL.g4 with basic instants and
// merged headers; act letters and short keys are symbols and keywords, which the
// visitor expands. The rules have names of their own so that both parsers fit in
// one Go package.
parser grammar AICLDense;

options { tokenVocab = AICLLexer; }

denseDocument : denseTerms EOF ;

// A message as a model writes it: any part of the header may be missing, and
// TARGET names the receiver alone.
draft
    : LPAREN SYMBOL
      ( BOOLEAN | NULL | ROUTE | AGENT | REF | VARIABLE | KEYWORD | REPLY | INSTANT | DATE
      | DURATION | NUMBER | QUANTITY | SYMBOL | STRING | WORD | BASIC_INSTANT
      | CONFIDENCE | HEADER | TARGET
      | denseForm | denseList | denseMapping
      )*
      RPAREN
    ;

denseForm
    : LPAREN (SYMBOL | WORD)
      ( BOOLEAN | NULL | ROUTE | AGENT | REF | VARIABLE | KEYWORD | REPLY | INSTANT | DATE
      | DURATION | NUMBER | QUANTITY | SYMBOL | STRING | WORD | BASIC_INSTANT
      | CONFIDENCE | HEADER
      | denseForm | denseList | denseMapping
      )*
      RPAREN
    ;

denseList : LBRACKET denseTerms RBRACKET ;

denseMapping : LBRACE denseTerms RBRACE ;

denseTerms
    : ( BOOLEAN | NULL | ROUTE | AGENT | REF | VARIABLE | KEYWORD | REPLY | INSTANT | DATE
      | DURATION | NUMBER | QUANTITY | SYMBOL | STRING | WORD | BASIC_INSTANT
      | denseForm | denseList | denseMapping
      )*
    ;
