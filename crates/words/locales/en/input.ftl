input-unreadable = cannot read { $file }: { $cause }
input-json = this is not valid JSON: { $cause }
input-yaml = this is not valid YAML: { $cause }
input-yaml-key = a key must be plain text, not a list or a map
input-yaml-merge = << must be followed by a map, or a list of maps
input-alias-unknown = *{ $name } refers to no anchor. If it is text, put it in quotes.
input-alias-limit = YAML aliases expand to more than { $most } MiB, which is podfit's limit
input-too-deep = nested more than { $most } levels deep, which is podfit's limit
