# Snakemake reads this for every run of the Snakefile beside this folder, also under `isoword run`.
nolock: true              # isoword takes a lock that the system releases, even after kill -9
drop-metadata: true       # each job records its own settings and code, and only once it has succeeded,
ignore-incomplete: true   # so a job that was cut short reruns,
rerun-triggers: [mtime]   # and Snakemake needs only the files' times
scheduler: greedy         # the default starts a solver for each decision
force-use-threads: true   # a rule only waits for its worker, so it needs no Snakemake process of its own
show-failed-logs: true
