* ENCODING=ISO-8859-1
NAME          
ROWS
 N  obj1    
 L  load    
 G  blank   
LAZYCONS
 L  few_hi  
COLUMNS
    MARK0000  'MARKER'                 'INTORG'
    name      obj1                           -8
    name      load                          1.5
    name      few_hi                          1
    rope      obj1                           -4
    rope      load                          0.2
    rope      few_hi                          1
    stove     obj1                           -2
    stove     load                          0.1
    stove     few_hi                          1
    gas       obj1                            1
    gas       load                          0.7
    gas       few_hi                          1
    unused    obj1      0
    MARK0001  'MARKER'                 'INTEND'
    k         obj1                        -0.25
    k         load                          0.1
    k         few_hi                       0.55
RHS
    rhs       obj1                          -10
    rhs       load                            2
    rhs       blank                          -1
    rhs       few_hi                        4.1
RANGES
    rng       load                          1.6
BOUNDS
 BV bnd       name    
 BV bnd       rope    
 BV bnd       stove   
 UP bnd       gas                             1
 BV bnd       unused  
 FX bnd       k                               2
QMATRIX
    name      name                          -64
    rope      stove                         -16
    stove     rope                          -16
ENDATA
