scheduler-cannot-start = the scheduler cannot start: { $cause }
scheduler-cannot-listen = cannot listen on { $address }: { $cause }. Choose another address with --listen
scheduler-no-kubeconfig = there is no cluster to schedule for: give --kubeconfig, or run podfit in a pod
scheduler-no-server = the API server does not answer: { $cause }
scheduler-no-profile = the scheduler configuration has no profile named { $name }; give --name one of { $known }
scheduler-list-denied = not allowed to list { $kind }; deploy/scheduler-rbac.yaml grants what the scheduler needs: { $cause }
scheduler-lease-denied = cannot use the Lease { $lease }; grant it as in deploy/scheduler-rbac.yaml, or give --lease-namespace or --no-leader-election: { $cause }
scheduler-lease-lost = lost the Lease { $lease }, and stopped so that another replica can schedule
scheduler-may-not-evict = --preempt needs permission to delete pods; deploy/scheduler-rbac-preempt.yaml grants it

scheduler-unsupported = podfit will not schedule this pod: { $need }
scheduler-needs-devices = it has a resource claim ({ $claim }), and podfit does not allocate devices. Recreate it with another schedulerName.
scheduler-needs-gang = it is part of a scheduling group, and podfit schedules one pod at a time. Recreate it with another schedulerName.
scheduler-needs-config = the scheduler configuration asks for { $name }, an extender or plugin that podfit cannot run.
scheduler-could-preempt = { $cause } Evicting pods of lower priority would make room, but this scheduler runs without --preempt.
scheduler-cause = Cause: { $cause }
