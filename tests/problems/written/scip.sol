objective value:                                 24.5
name                                                1 	(obj:8)
rope                                                1 	(obj:4)
stove                                               1 	(obj:2)
k                                                   2 	(obj:0.25)
