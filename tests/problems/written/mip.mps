NAME          BLANK   
ROWS
 N  OBJROW
 G  load
 L  load_hi
 L  few_hi
COLUMNS
    name      OBJROW    8.             load      1.5         
    name      load_hi   1.5            few_hi    1.          
    rope      OBJROW    4.             load      0.2         
    rope      load_hi   0.2            few_hi    1.          
    stove     OBJROW    2.             load      0.1         
    stove     load_hi   0.1            few_hi    1.          
    gas       OBJROW     -1.           load      0.7         
    gas       load_hi   0.7            few_hi    1.          
    k         OBJROW    0.25           load      0.1         
    k         load_hi   0.1            few_hi    0.55        
RHS
    RHS       load      0.4            load_hi   2.          
    RHS       few_hi    4.1         
BOUNDS
 BV BOUND     name      1.          
 BV BOUND     rope      1.          
 BV BOUND     stove     1.          
 BV BOUND     gas       1.          
 FX BOUND     k         2.          
ENDATA
