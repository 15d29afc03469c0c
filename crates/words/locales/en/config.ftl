config-malformed = the scheduler configuration's { $field } is wrong: { $cause }
config-wrong-kind = this is not a KubeSchedulerConfiguration; check its kind field
config-duplicate-profile = two profiles are named { $name }
config-unknown-point = plugins has no extension point { $point }; it has { $known }
config-bad-shape = requestedToCapacityRatio.shape needs points with rising utilization from 0 to 100, and scores from 0 to 10
config-extender = The extender at { $url } accepts every node and changes no score; podfit cannot ask it.
config-unknown-plugin = The plugin { $plugin } of profile { $profile } accepts every node and changes no score; podfit does not model it.
config-volume-shape = VolumeBinding scores with its default shape; podfit does not model the configured one.
