devices-not-modelled = The resource claim { $claim } can be met on every node; podfit does not allocate devices.
