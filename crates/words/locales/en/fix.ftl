## Verdicts

fix-head-found = { $whose }: { $trouble }. { $count ->
    [one] One fix:
   *[other] { $count } fixes, the best first:
}
fix-head-none = { $whose }: { $trouble }. No fix was found.
fix-head-timeout = { $whose }: { $trouble }. Time ran out before a fix was found; raise --timeout.
fix-head-not-needed = No fix is needed.
fix-name-object = { $kind } { $name }
fix-name-pods = { $count ->
    [one] Pod
   *[other] Pods
} { $names }
fix-trouble-pending = { $all ->
    [one] no node takes the pod
   *[other] { $left } of { $all } pods cannot be scheduled
}
fix-trouble-refused = the API server refuses a pod, because { $cause }
fix-trouble-events = { $events } can stick, or leave a pod without a node
fix-trouble-rollout = its rollout can stick
fix-trouble-some-runs = a pod can be left without a node, depending on what the scheduler picks
fix-trouble-claims = { $claims } can be false

## The frame around a fix

fix-heading = Fix { $number } ({ $standing }): { $summary }
fix-checked = checked
fix-simulated = only simulated
fix-risky = risky
fix-outcome = { $count ->
    [0] No pod is then left waiting{ $nodes }.
    [one] The pod then runs on { $nodes }.
   *[other] The { $count } pods then run on { $nodes }.
}
fix-node-share = { $node } ({ $count })
fix-new-nodes = { $count ->
    [one] the new node
   *[other] { $count } new nodes
}
fix-actors = Who acts: { $actors }.
fix-actor-namespace = whoever deploys to namespace { $namespace }
fix-actor-administrator = a cluster administrator
fix-actor-buyer = whoever runs the node pools
fix-diff = The same change in your file, which --write makes:
fix-diff-written = Written:
fix-wrote = Changed { $files }. Nothing was sent to a cluster.
fix-wrote-nothing = Nothing was written: no fix lies wholly in the manifests given with -f.
fix-in-order = Carry these out in order: each was checked with the first fix of those above it in place.
fix-only-nodes = Short of a risky change, only more nodes can help.
fix-only-larger = No node has enough { $resource }, even when empty. Short of a risky change, only a new kind of node can help.
fix-withheld = There is also a risky fix, shown only with --risky: { $summary }.
fix-see-why = For the cause: podfit why { $target }
fix-see-others = Other fixes: podfit fix { $target }
fix-cure = Fix (checked): { $summary }
fix-cure-more = All its costs, and other fixes: podfit fix { $target }
fix-cure-none = To search for a fix: podfit fix { $target }
fix-cure-commands = Its commands and costs, and other fixes: podfit fix { $target }
fix-assume-owner = { $owner } is not in the input, so its template and replicas are taken from its pods, and its rollout strategy to be the default.
fix-write-unsure = cannot edit { $kind } { $name } here without changing something else; is the field in a YAML anchor?
fix-write-failed = cannot write { $file }: { $cause }
fix-needs-target = --expect is about one workload: name it, as in podfit fix deploy/web --expect ...

## Edits, as imperative clauses

fix-and = { $first }; { $second }
fix-nothing = change nothing
fix-correct = change { $written } to { $meant } in { $rule }
fix-rule-scheduler = schedulerName
fix-widen = also allow { $value } in { $rule }
fix-soften = make { $rule } a preference
fix-drop = drop { $rule }
fix-tolerate = tolerate taint { $taint }
fix-correct-toleration = make the toleration for { $key } match taint { $taint }
fix-name-namespace = name namespace { $namespace } in { $rule }
fix-spare = leave pods labelled { $label } out of { $rule }
fix-spare-ours = leave pods labelled { $label } out of the anti-affinity of { $whose }
fix-soften-theirs = make the anti-affinity of { $whose } a preference
fix-spread-field = set { $field }: { $value } on the spreading by { $key }
fix-add-spread = spread the pods by { $key } with maxSkew { $skew }
fix-add-anti-affinity = allow one pod per { $key } with a required anti-affinity
fix-require = require nodes with { $requirement }
fix-default-scheduler = remove schedulerName: { $name }, so that the default scheduler takes the pod
fix-ungate = remove the scheduling gates { $gates }
fix-unavailable = let a rollout take one pod down first (maxUnavailable: 1)
fix-no-surge = roll out by replacing one pod at a time (maxSurge: 0, maxUnavailable: 1)
fix-surge-first = roll out by adding one pod at a time (maxSurge: 1, maxUnavailable: 0)
fix-recreate = stop all old pods before the new ones start (strategy Recreate)
fix-resume = resume the paused rollout
fix-budget = let PodDisruptionBudget { $name } allow one eviction (maxUnavailable: 1)
fix-uncordon = uncordon { $nodes }
fix-wait = wait for { $nodes } to finish starting
fix-label = label { $nodes } with { $label }
fix-move = move { $count ->
    [one] pod
   *[other] pods
} { $pods } to another node
fix-stop = delete { $whose }, which holds host port { $port }
fix-add-nodes = add { $count ->
    [one] a node
   *[other] { $count } nodes
} like { $like }
fix-add-nodes-in = add { $count ->
    [one] a node
   *[other] { $count } nodes
} like { $like } ({ $places })
fix-in-pool = pool { $pool }
fix-in-zone = zone { $zone }
fix-lower = lower the { $resource } request from { $from } to { $to }
fix-raise-priority = raise the priority to class { $class }
fix-reset-claim = replace claim { $claim } with an empty one of class { $class }, which binds where the pod goes

## Costs

fix-cost-widen = Any of the pods may then run on nodes with { $label }.
fix-cost-any-node = The pods may then run on nodes that this rule kept them off.
fix-cost-apart = The pods may then run away from those that they wanted to be near.
fix-cost-share-node = Pods that were kept apart may then share a node.
fix-cost-share-domain = Pods that were kept apart may then share one { $key }.
fix-cost-uneven = Nothing then guarantees an even spread by { $key }.
fix-cost-skew = One { $key } may then hold { $skew } pods more than another.
fix-cost-taints-policy = Cordoned and tainted nodes no longer count as domains, and pods do not move back when such a node returns.
fix-cost-min-domains = The pods no longer wait for more domains to appear.
fix-cost-new-rule = A pod that would break the new rule stays Pending, as when a node or a zone is lost.
fix-cost-dedicated = Warning: someone reserved those nodes with taint { $taint }. Ask before you use them.
fix-cost-reserved = Warning: a node with taint { $taint } is reserved ({ $meaning }). Ask before you use it.
fix-cost-uncordon = Someone cordoned it, perhaps to drain it. Ask first: other pods will land there too.
fix-cost-wait = This helps only if the node is really starting, and not broken.
fix-cost-label = A node that replaces it will lack the label, unless its pool has it too.
fix-cost-label-pool = The pool needs the label too, or new nodes will lack it: { $how }.
fix-cost-label-meaning = Other nodes have the label { $key }. Set it only if it is true of this one: other pods may select it too.
fix-cost-nodes = New nodes cost money.
fix-cost-nodes-how = New nodes cost money. To add them, { $how }.
fix-cost-move = Pod { $pod } restarts, probably on { $node }.
fix-cost-stop = { $whose } stops running: make sure that nothing needs it. It is first saved to a file in the current folder.
fix-cost-port = Clients can no longer reach the pod at port { $port } of its node; a Service can take its place.
fix-cost-default-scheduler = What { $name } would have done for the pod is lost. If it should be running, start it instead.
fix-cost-ungate = A controller set the gates to hold the pod back, and may expect to remove them itself.
fix-cost-one-down = During a rollout, ready replicas can drop to { $left }.
fix-cost-recreate = Every rollout then has a time with no pod running.
fix-cost-budget = One of the pods may then be down during a drain.
fix-cost-lower-cpu = On a busy node the pod gets less CPU, and may be slow.
fix-cost-lower-other = If the pod uses more { $resource } than it requests, it is among the first to be evicted.
fix-cost-victims = The scheduler evicts { $pods } to make room.
fix-cost-reset-claim = The data in claim { $claim } is lost, unless its volume is retained.
fix-cost-rollout = The running pods of { $whose } are replaced in a rollout, and keep their old rules until then.
fix-cost-recreate-pods = A pod's spec cannot be changed, so the commands recreate { $whose }, after saving each original to a file in the current folder.
fix-cost-recreate-job = A Job's template cannot be changed, so the Job is recreated and starts over. The original is first saved to a file in the current folder.
fix-cost-cron = A CronJob's template applies to its next Jobs only: both it and any Job that waits need the change.
fix-cost-delete-waiting = A { $kind } does not replace pods that are Pending, so the commands delete them.
fix-cost-old-terms = The running pods keep their old anti-affinity until they are deleted.
fix-cost-foreign = { $owner } makes these pods: the change belongs in its pod template, so there is no command for it.
fix-cost-managed = { $owner } manages this workload, and may undo the change unless it is made there too.
fix-cost-next-rollout = No node then has room for one more pod, so the next rollout will stick. Add --rollout to get a fix that lasts.
fix-cost-wake = kube-scheduler can take five minutes to notice the change, so the commands also recreate the Pending pods.
fix-cost-unnoticed = kube-scheduler can take five minutes to notice that the old pods are gone; recreating the Pending pods is quicker.
fix-cost-restart = All the pods are down until their replacements run.
fix-cost-wake-rollout = kube-scheduler can take five minutes to notice that an old pod is gone, so if the rollout stalls, the commands recreate its Pending pods.
fix-cost-quota = Someone chose that limit, and any pod in the namespace can take the new room. Ask first.
fix-cost-retry = A controller that has been refused tries less and less often, so the pods can take some minutes to appear.
fix-ask-more = To ask for more than a node for each pod, name a workload and give --expect or an event such as --rollout.
fix-unavailable-more = let a rollout take down one running pod besides those that wait (maxUnavailable: { $most })
fix-restart = delete the running pods, which would keep the old rules
fix-quota = raise ResourceQuota { $name } to { $limits }
