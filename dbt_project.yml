name: proxygap
