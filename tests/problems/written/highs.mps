NAME        
OBJSENSE
  MAX
ROWS
 N  Obj     
 L  load    
 L  few     
 G  blank   
COLUMNS
    MARK0000  'MARKER'                 'INTORG'
    name      Obj       8
    name      load      1.5
    name      few       1
    rope      Obj       4
    rope      load      0.20000000000000001
    rope      few       1
    stove     Obj       2
    stove     load      0.10000000000000001
    stove     few       1
    gas       Obj       -1
    gas       load      0.69999999999999996
    gas       few       1
    unused    Obj       0
    MARK0001  'MARKER'                 'INTEND'
    k         Obj       0.25
    k         load      0.10000000000000001
    k         few       0.55000000000000004
RHS
    RHS_V     Obj       -10
    RHS_V     load      2
    RHS_V     few       4.0999999999999996
    RHS_V     blank     -1
RANGES
    RANGE     load      1.6000000000000001
BOUNDS
 BV BOUND     name    
 BV BOUND     rope    
 BV BOUND     stove   
 BV BOUND     gas     
 BV BOUND     unused  
 FX BOUND     k         2
ENDATA
