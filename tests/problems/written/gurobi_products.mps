NAME 
OBJSENSE MAX
ROWS
 N  OBJ
 E  load    
 G  blank   
LAZYCONS
 L  few_hi  
COLUMNS
    MARKER    'MARKER'                 'INTORG'
    name      OBJ       8
    name      load      1.5
    name      few_hi    1
    rope      OBJ       4
    rope      load      0.2
    rope      few_hi    1
    stove     OBJ       2
    stove     load      0.1
    stove     few_hi    1
    gas       OBJ       -1
    gas       load      0.7
    gas       few_hi    1
    unused    OBJ       0
    MARKER    'MARKER'                 'INTEND'
    k         OBJ       0.25
    k         load      0.1
    k         few_hi    0.55
    Rgload    load      1
RHS
    RHS1      OBJ       -10
    RHS1      load      2
    RHS1      few_hi    4.1
    RHS1      blank     -1
BOUNDS
* Note: variable lower bounds are 0 unless specified otherwise
 BV BND1      name    
 BV BND1      rope    
 BV BND1      stove   
 UP BND1      gas       1
 BV BND1      unused  
 FX BND1      k         2
 UP BND1      Rgload    1.6
QUADOBJ
    name      name      64
    rope      stove     16
ENDATA
