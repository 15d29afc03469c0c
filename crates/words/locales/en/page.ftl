page-copy = Copy
page-copied = Copied
page-selected = Selected: press Ctrl+C or ⌘C to copy
page-node = Node
page-nodes-like = { $count } nodes such as { $node }
page-chosen = chosen
page-zone-and-pool = zone { $zone } · pool { $pool }
page-zone = zone { $zone }
page-pool = pool { $pool }
page-no-area = no zone or pool
page-left-out = { $count ->
    [one] One more node is
   *[other] { $count } more nodes are
} not drawn; -o json has them all.

## Nodes against rules

page-grid = Nodes against rules, for { $pod }
page-grid-key = ✕ the rule rejects the node; ✓ it does not. A node needs a full row of ✓. Open a row for the details.
page-find-node = Find a node
page-cause = cause
page-other-rules = { $count ->
    [one] one more rule
   *[other] { $count } more rules
}
page-passes = passes
page-rejects = rejected
page-for-example = On { $node }, for example:

## Scores

page-scores = Scores, for { $pod }
page-shared-points = Each total also holds { $points } points from plugins on which these nodes are equal.
