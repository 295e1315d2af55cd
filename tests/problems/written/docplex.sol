<?xml version = "1.0" encoding="UTF-8" standalone="yes"?>
<CPLEXSolution version="1.2">
 <header
   problemName=""
   solutionName="incumbent"
   solutionIndex="-1"
   objectiveValue="24.5"
   solutionTypeValue="3"
   solutionTypeString="primal"
   solutionStatusValue="101"
   solutionStatusString="integer optimal solution"
   solutionMethodString="mip"
   primalFeasible="1"
   dualFeasible="1"
   MIPNodes="0"
   MIPIterations="0"
   writeLevel="1"/>
 <quality
   epInt="1.0000000000000001e-05"
   epRHS="9.9999999999999995e-07"
   maxIntInfeas="0"
   maxPrimalInfeas="0"
   maxX="2"
   maxSlack="1"/>
 <linearConstraints>
  <constraint name="load" index="0" slack="0"/>
  <constraint name="blank" index="1" slack="-1"/>
 </linearConstraints>
 <variables>
  <variable name="name" index="0" value="1"/>
  <variable name="rope" index="1" value="1"/>
  <variable name="stove" index="2" value="1"/>
  <variable name="gas" index="3" value="-0"/>
  <variable name="unused" index="4" value="-0"/>
  <variable name="k" index="5" value="2"/>
 </variables>
</CPLEXSolution>
