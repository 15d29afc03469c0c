snapshot-contents = The snapshot has no environment variables, arguments, Secrets or unrelated annotations. Names, labels, images, volume IDs and status messages remain: read it before you share it.
snapshot-format = a snapshot is always JSON
