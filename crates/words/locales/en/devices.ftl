devices-claim-missing = the ResourceClaim { $claim } does not exist
devices-claim-deleting = the ResourceClaim { $claim } is being deleted
devices-template-missing = the ResourceClaimTemplate { $template } does not exist

devices-title-request = the device request { $request } of { $claim }
devices-title-claim = the resource claim { $claim }
devices-title-together = the device requests taken together

devices-no-class = the DeviceClass { $class } does not exist
devices-too-many-consumers = { $claim } already has as many pods as a claim can have
devices-elsewhere = { $claim } already has its devices on { $nodes }
devices-nowhere = { $claim } already has devices, which no node can reach
devices-none-of-class = no device of class { $class } for request { $request }
devices-none-selected = no { $class } device passes the selectors of request { $request }
devices-too-few = request { $request } needs { $needed } devices; only { $matching } { $matching ->
    [one] matches
   *[other] match
  }
devices-too-few-free = request { $request } needs { $needed } { $needed ->
    [one] device
   *[other] devices
  }; { $free } of { $matching } free
devices-no-agreement = request { $request } finds no { $needed } free { $needed ->
    [one] device with
   *[other] devices with the same
  } { $attributes }
devices-together = the requests { $requests } can each be met, but not all at once
devices-held = { $shortfall }, held by { $holders }
devices-nor = { $first }; { $next }
devices-gave-up = podfit found no devices in { $steps } steps and gave up; kube-scheduler may yet find some, or time out
devices-error = allocating fails with an error: { $error }

devices-assume-old = Resource claims can be met on every node; podfit does not allocate devices for Kubernetes { $version }.
devices-assume-met = A running pod's claim can be met on every node, though in the input { $missing }.
devices-assume-extended = A DeviceClass can provide { $resource } on every node that does not advertise it; those devices are not counted.
devices-assume-fields = These fields of devices and claims are not modelled: { $fields }.
devices-assume-selector = Every device passes a selector that podfit cannot evaluate: { $selector }
devices-assume-no-slices = No driver publishes devices: the input has no ResourceSlice.

devices-on = { $more ->
    [0] on { $node }, { $detail }
   *[other] on { $node } ({ $more } more are alike), { $detail }
  }
