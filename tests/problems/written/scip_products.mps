* SCIP STATISTICS
*   Problem name     : model
*   Variables        : 7 (5 binary, 0 integer, 0 implicit integer, 2 continuous)
*   Constraints      : 4
NAME          model
OBJSENSE
  MAX
ROWS
 N  Obj 
 L  c1 
 L  load 
 L  few 
 G  blank 
COLUMNS
    INTSTART  'MARKER'                            'INTORG'                           
    name      Obj                              0  load                           1.5 
    name      c1                              -8  few                              1 
    rope      Obj                              0  load                           0.2 
    rope      c1                              -4  few                              1 
    stove     Obj                              0  c1                              -2 
    stove     load                           0.1  few                              1 
    gas       load                           0.7  Obj                              0 
    gas       few                              1  c1                               1 
    unused    Obj                              0 
    INTEND    'MARKER'                            'INTEND'                           
    k         load                           0.1  few                           0.55 
    k         c1                           -0.25  Obj                              0 
    x7        Obj                              1  c1                               1 
RHS
    RHS       c1                              10  load                             2 
    RHS       few                            4.1  blank                           -1 
RANGES
    RANGE     load                           1.6 
BOUNDS
 BV Bound     name                               
 BV Bound     rope                               
 BV Bound     stove                              
 BV Bound     gas                                
 BV Bound     unused                             
 FX Bound     k                                2 
 FR Bound     x7                                 
QCMATRIX c1
    rope      stove                           -8 
    stove     rope                            -8 
    name      name                           -16 
    name      name                           -16 
ENDATA