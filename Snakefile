# corpus → features → train → refine, adapt → score → correct → report
#                                 ↳ model        ↳ hypotheses
# Paths are relative to the output folder. docs/stages.md describes each stage, and when it reruns.

import sys

from isoword.workflow.plan import Plan

plan = Plan(workflow, checkpoints)
files = plan.files
shell.prefix(plan.shell_prefix)

FEATURES = [path(shard) for shard in plan.shards for path in (files.features, files.feature_index)]
OBJECTIVES = [system for system in plan.systems if system != "sat"]
REPORT = [files.page, files.report / "error_rates.tsv", files.summary]
OUTCOMES = [files.outcomes(*condition) for condition in plan.conditions]


wildcard_constraints:
    fold="[^/]+",
    system="[a-z]+",
    adaptation="[a-z]+",
    shard="[0-9]+",


onsuccess:
    print(plan.results())


rule all:
    input:
        files.model,
        lambda _: [files.hypotheses, files.kaldi_text, *REPORT] if plan.test_folds() else [],


checkpoint corpus:
    input:
        plan.rerun_if_changed("corpus"),
    output: files.corpus
    log: files.log("corpus")
    threads: 1
    resources: mem_mb=plan.memory("corpus"), runtime=plan.minutes("corpus")
    conda: sys.prefix
    shell: 'isoword corpus "$PWD" >{log:q} 2>&1'


rule features_shard:
    input:
        files.corpus,
        plan.rerun_if_changed("features"),
    output: files.features("{shard}"), files.feature_index("{shard}")
    log: files.log("features.{shard}")
    threads: plan.threads("features")
    resources: mem_mb=plan.memory("features"), runtime=plan.minutes("features")
    conda: sys.prefix
    shell: 'isoword features "$PWD" --shard={wildcards.shard} --threads={threads} >{log:q} 2>&1'


rule train_fold:
    input:
        files.corpus,
        FEATURES,
        plan.rerun_if_changed("train"),
    output: files.base("{fold}")
    log: files.log("train.{fold}")
    threads: plan.threads("train")
    resources: mem_mb=plan.memory("train"), runtime=plan.minutes("train")
    conda: sys.prefix
    shell: 'isoword train "$PWD" --fold={wildcards.fold:q} --threads={threads} >{log:q} 2>&1'


rule refine_fold:
    input:
        files.corpus,
        FEATURES,
        files.base("{fold}"),
        plan.rerun_if_changed("refine"),
    output: files.system("{fold}", "{system,mle|mce|mmi|bmmi|mer}")
    log: files.log("refine.{fold}.{system}")
    threads: plan.threads("refine")
    resources: mem_mb=plan.memory("refine"), runtime=plan.minutes("refine")
    conda: sys.prefix
    shell: 'isoword refine "$PWD" --fold={wildcards.fold:q} --system={wildcards.system} --threads={threads} >{log:q} 2>&1'


rule adapt_fold:
    input:
        files.corpus,
        FEATURES,
        files.base("{fold}"),
        plan.rerun_if_changed("adapt"),
    output: files.system("{fold}", "sat")
    log: files.log("adapt.{fold}")
    threads: plan.threads("adapt")
    resources: mem_mb=plan.memory("adapt"), runtime=plan.minutes("adapt")
    conda: sys.prefix
    shell: 'isoword adapt "$PWD" --fold={wildcards.fold:q} --threads={threads} >{log:q} 2>&1'


rule score_shard:
    input:
        files.corpus,
        FEATURES,
        files.system("{fold}", "{system}"),
        plan.rerun_if_changed("score"),
    output: files.scores("{fold}", "{system}", "{adaptation}", "{shard}")
    log: files.log("score.{fold}.{system}.{adaptation}.{shard}")
    threads: plan.threads("score")
    resources: mem_mb=plan.memory("score"), runtime=plan.minutes("score")
    conda: sys.prefix
    shell: 'isoword score "$PWD" --fold={wildcards.fold:q} --system={wildcards.system} --adaptation={wildcards.adaptation} --shard={wildcards.shard} --threads={threads} >{log:q} 2>&1'


rule correct_condition:
    input:
        files.corpus,
        lambda job: plan.scores(job.system, job.adaptation),
        plan.rerun_if_changed("correct"),
    output: files.outcomes("{system}", "{adaptation}")
    log: files.log("correct.{system}.{adaptation}")
    threads: 1
    resources: mem_mb=plan.memory("correct"), runtime=plan.minutes("correct")
    conda: sys.prefix
    shell: 'isoword correct-tasks "$PWD" --system={wildcards.system} --adaptation={wildcards.adaptation} >{log:q} 2>&1'


rule hypotheses:
    input:
        files.corpus,
        lambda _: plan.scores(*plan.recommended),
        plan.rerun_if_changed("hypotheses"),
    output: files.hypotheses, files.kaldi_text
    log: files.log("hypotheses")
    threads: 1
    resources: mem_mb=plan.memory("hypotheses"), runtime=plan.minutes("hypotheses")
    conda: sys.prefix
    shell: 'isoword hypotheses "$PWD" >{log:q} 2>&1'


rule model:
    input:
        files.corpus,
        lambda _: files.system(plan.folds()[-1].name, plan.recommended[0]),
        plan.rerun_if_changed("model"),
    output: files.model
    log: files.log("model")
    threads: 1
    resources: mem_mb=plan.memory("model"), runtime=plan.minutes("model")
    conda: sys.prefix
    shell: 'isoword model "$PWD" >{log:q} 2>&1'


rule report:
    input:
        files.corpus,
        OUTCOMES,
        lambda _: [files.base(fold) for fold in plan.test_folds()],
        lambda _: [files.system(fold, system) for fold in plan.test_folds() for system in plan.systems],
        plan.rerun_if_changed("report"),
    output: REPORT
    log: files.log("report")
    threads: 1
    resources: mem_mb=plan.memory("report"), runtime=plan.minutes("report")
    conda: sys.prefix
    shell: 'isoword report "$PWD" >{log:q} 2>&1'


# A stage of several jobs has a target of its own name, for --until, --forcerun and the command line.
rule features:
    input: FEATURES

rule train:
    input: lambda _: [files.base(fold.name) for fold in plan.folds()]

rule refine:
    input: lambda _: plan.models(OBJECTIVES)

rule adapt:
    input: lambda _: plan.models(["sat"])

rule score:
    input: lambda _: [path for condition in plan.conditions for path in plan.scores(*condition)]

rule correct:
    input: OUTCOMES
