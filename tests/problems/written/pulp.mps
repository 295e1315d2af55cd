*SENSE:Maximize
NAME          m
ROWS
 N  OBJ
 G  load
 L  load_hi
 L  few_hi
 G  blank
COLUMNS
    MARK      'MARKER'                 'INTORG'
    gas       load       7.000000000000e-01
    gas       load_hi    7.000000000000e-01
    gas       few_hi     1.000000000000e+00
    gas       OBJ       -1.000000000000e+00
    MARK      'MARKER'                 'INTEND'
    k         load       1.000000000000e-01
    k         load_hi    1.000000000000e-01
    k         few_hi     5.500000000000e-01
    k         OBJ        2.500000000000e-01
    MARK      'MARKER'                 'INTORG'
    name      load       1.500000000000e+00
    name      load_hi    1.500000000000e+00
    name      few_hi     1.000000000000e+00
    name      OBJ        8.000000000000e+00
    MARK      'MARKER'                 'INTEND'
    MARK      'MARKER'                 'INTORG'
    rope      load       2.000000000000e-01
    rope      load_hi    2.000000000000e-01
    rope      few_hi     1.000000000000e+00
    rope      OBJ        4.000000000000e+00
    MARK      'MARKER'                 'INTEND'
    MARK      'MARKER'                 'INTORG'
    stove     load       1.000000000000e-01
    stove     load_hi    1.000000000000e-01
    stove     few_hi     1.000000000000e+00
    stove     OBJ        2.000000000000e+00
    MARK      'MARKER'                 'INTEND'
RHS
    RHS       load       4.000000000000e-01
    RHS       load_hi    2.000000000000e+00
    RHS       few_hi     4.100000000000e+00
    RHS       blank     -1.000000000000e+00
BOUNDS
 BV BND       gas     
 FX BND       k          2.000000000000e+00
 BV BND       name    
 BV BND       rope    
 BV BND       stove   
ENDATA
