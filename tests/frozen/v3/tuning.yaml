kiln: 1
tuning:
  - {op: mirror, backend: gles, class: generic, variant: default, workgroup: [2, 1, 1]}
  - {op: mirror, backend: [opencl, vulkan], variant: default, workgroup: [4, 1, 1]}
