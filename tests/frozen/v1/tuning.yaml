kiln: 1
tuning:
  - op: ramp
    class: generic
    when: y.length == 2
    variant: default
    params: {bonus: 1000}
    workgroup: [2]
