# isoword run ... -- --profile config/profiles/slurm
# Add your site's names: --default-resources slurm_account=NAME slurm_partition=NAME
executor: slurm
jobs: 100                 # in the queue at once
retries: 2                # each with more memory and time
latency-wait: 30          # seconds for a result to show on the shared file system
slurm-status-command: squeue  # sacct hangs on a cluster with no accounting
slurm-pass-command-as-script: true  # or a shell would expand $ and quotes in paths
slurm-init-seconds-before-status-checks: 2
seconds-between-status-checks: 2
