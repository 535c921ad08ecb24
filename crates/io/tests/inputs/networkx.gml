graph [
  node [
    id 0
    label "a &#38; b"
    club "x"
  ]
  node [
    id 1
    label "c"
    club "y"
  ]
  node [
    id 2
    label "d"
    club "x"
  ]
  node [
    id 3
    label "e"
  ]
  edge [
    source 0
    target 1
    weight 2.5
  ]
  edge [
    source 1
    target 2
    weight 1.0
  ]
]
