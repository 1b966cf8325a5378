# corpus → features → train, copies → refine, adapt → score → correct → report
#                                         ↳ model        ↳ hypotheses
# Paths are relative to the output folder. docs/stages.md describes each stage, and when it reruns.
# `plan.inputs` adds the corpus and the features, and `plan.run` runs the stage's `isoword` subcommand.

from isoword.settings import OBJECTIVES
from isoword.workflow.plan import Plan

plan = Plan(workflow, checkpoints)
files = plan.files

COPIES = [files.copies(shard) for shard in plan.shards]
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
    input: plan.inputs("corpus")
    output: files.corpus
    log: files.log("corpus")
    threads: 1
    resources: mem_mb=plan.memory("corpus"), runtime=plan.minutes("corpus")
    run: plan.run("corpus", wildcards, threads)


rule features_shard:
    input: plan.inputs("features")
    output: files.features("{shard}")
    log: files.log("features.{shard}")
    threads: plan.threads("features")
    resources: mem_mb=plan.memory("features"), runtime=plan.minutes("features")
    run: plan.run("features", wildcards, threads)


rule copies_shard:
    input: plan.inputs("copies")
    output: files.copies("{shard}")
    log: files.log("copies.{shard}")
    threads: plan.threads("copies")
    resources: mem_mb=plan.memory("copies"), runtime=plan.minutes("copies")
    run: plan.run("copies", wildcards, threads)


rule train_fold:
    input: plan.inputs("train")
    output: files.base("{fold}")
    log: files.log("train.{fold}")
    threads: plan.threads("train")
    resources: mem_mb=plan.memory("train"), runtime=plan.minutes("train")
    run: plan.run("train", wildcards, threads)


rule refine_fold:
    input:
        plan.inputs("refine"),
        files.base("{fold}"),
    output: files.system("{fold}", "{system}")
    wildcard_constraints: system="|".join(OBJECTIVES)
    log: files.log("refine.{fold}.{system}")
    threads: plan.threads("refine")
    resources: mem_mb=plan.memory("refine"), runtime=plan.minutes("refine")
    run: plan.run("refine", wildcards, threads)


rule adapt_fold:
    input:
        plan.inputs("adapt"),
        COPIES,
        files.base("{fold}"),
    output: files.system("{fold}", "sat")
    log: files.log("adapt.{fold}")
    threads: plan.threads("adapt")
    resources: mem_mb=plan.memory("adapt"), runtime=plan.minutes("adapt")
    run: plan.run("adapt", wildcards, threads)


rule score_shard:
    input:
        plan.inputs("score"),
        files.system("{fold}", "{system}"),
    output: files.scores("{fold}", "{system}", "{adaptation}", "{shard}")
    log: files.log("score.{fold}.{system}.{adaptation}.{shard}")
    threads: plan.threads("score")
    resources: mem_mb=plan.memory("score"), runtime=plan.minutes("score")
    run: plan.run("score", wildcards, threads)


rule correct_condition:
    input:
        plan.inputs("correct"),
        lambda job: plan.scores(job.system, job.adaptation),
    output: files.outcomes("{system}", "{adaptation}")
    log: files.log("correct.{system}.{adaptation}")
    threads: 1
    resources: mem_mb=plan.memory("correct"), runtime=plan.minutes("correct")
    run: plan.run("correct", wildcards, threads)


rule hypotheses:
    input:
        plan.inputs("hypotheses"),
        lambda _: plan.scores(*plan.recommended),
    output: files.hypotheses, files.kaldi_text
    log: files.log("hypotheses")
    threads: 1
    resources: mem_mb=plan.memory("hypotheses"), runtime=plan.minutes("hypotheses")
    run: plan.run("hypotheses", wildcards, threads)


rule model:
    input:
        plan.inputs("model"),
        lambda _: files.system(plan.folds()[-1].name, plan.recommended[0]),
    output: files.model
    log: files.log("model")
    threads: 1
    resources: mem_mb=plan.memory("model"), runtime=plan.minutes("model")
    run: plan.run("model", wildcards, threads)


rule suspects:
    input:
        plan.inputs("suspects"),
        lambda _: [files.base(fold) for fold in plan.test_folds()[:1]],
    output: files.suspects
    log: files.log("suspects")
    threads: plan.threads("suspects")
    resources: mem_mb=plan.memory("suspects"), runtime=plan.minutes("suspects")
    run: plan.run("suspects", wildcards, threads)


rule report:
    input:
        plan.inputs("report"),
        OUTCOMES,
        files.suspects,
        lambda _: [files.base(fold) for fold in plan.test_folds()],
        lambda _: [files.system(fold, system) for fold in plan.test_folds() for system in plan.systems],
    output: REPORT
    log: files.log("report")
    threads: 1
    resources: mem_mb=plan.memory("report"), runtime=plan.minutes("report")
    run: plan.run("report", wildcards, threads)


# A stage of several jobs has a target of its own name, for --until, --forcerun and the command line.
rule features:
    input: files.corpus, plan.features

rule copies:
    input: files.corpus, COPIES

rule train:
    input: files.corpus, lambda _: [files.base(fold.name) for fold in plan.folds()]

rule refine:
    input: files.corpus, lambda _: plan.models(OBJECTIVES)

rule adapt:
    input: files.corpus, lambda _: plan.models(["sat"])

rule score:
    input: files.corpus, lambda _: [path for condition in plan.conditions for path in plan.scores(*condition)]

rule correct:
    input: files.corpus, OUTCOMES
