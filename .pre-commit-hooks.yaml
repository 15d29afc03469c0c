- id: podfit-lint
  name: podfit lint
  description: Finds scheduling rules that do nothing, contradict each other or will hurt later
  # Needs podfit on PATH. It reads whole folders, because a rule in one file is judged against the objects in others.
  language: system
  entry: podfit lint
  args: [-f, .]
  pass_filenames: false
  files: \.(ya?ml|json)$
