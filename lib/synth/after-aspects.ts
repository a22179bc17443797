// CDK has no hook between its aspects and the wiring of references, and we need that moment. An ordinary aspect is too early to read
// the app: it misses what later aspects add, and it freezes lazy values. A validation is too late to change the app: nested templates
// have been hashed by then, a new resource gets no tags, and `skipValidation` skips it.
//
// This file relies on the order in which CDK visits constructs. If that changes, the phases do not run, and `requireHook` says so.
import { randomUUID } from 'node:crypto';
import { Aspects, Stage } from 'aws-cdk-lib';
import { Construct, Dependable, IConstruct } from 'constructs';
import { isCalledByAnAspect } from './cdk-internals';

/** CDK refuses to run an aspect on a construct after one with a higher number. An aspect with the lowest number never causes that. */
const FIRST = { priority: 0 };

/** Calls `listener` in each synthesis, at some point while the aspects run. */
export function whenAspectsRun(scope: IConstruct, listener: () => void): void {
  Aspects.of(new Construct(scope, 'Synthesis')).add({ visit: listener }, FIRST);
}

/**
 * Runs the tasks in order. Each one runs when all aspects have visited all constructs, including those that the task before it made.
 * Call it only while the aspects run.
 */
export function afterAspects(stage: IConstruct, tasks: (() => void)[]): void {
  const remaining = [...tasks];
  let marker: IConstruct | undefined;
  let hasReachedMarker = false;

  function removeMarker() {
    if (!marker) return;
    // A new aspect makes CDK stop visiting the marker, so the app's own aspects never meet this construct outside a stack.
    Aspects.of(marker).add({ visit() {} }, FIRST);
    stage.node.tryRemoveChild(marker.node.id);
  }

  // A new aspect makes CDK start again at the root, and it reaches the stage's last child after everything else.
  function appendMarker() {
    removeMarker();
    marker = new Construct(stage, `EksPreflight-${randomUUID()}`);
    const sizeBefore = stage.node.findAll().length;
    Aspects.of(marker).add({
      visit() {
        hasReachedMarker = true;
        while (remaining.length > 0 && stage.node.findAll().length === sizeBefore) remaining.shift()?.();
        if (remaining.length > 0) appendMarker();
        else removeMarker();
      },
    }, FIRST);
  }
  appendMarker();

  // With `aspectStabilization` off, CDK walks the tree once and never reaches the marker. The next thing that it does is to ask each
  // construct for its dependencies, starting with the stage.
  const lastChance = {};
  Dependable.implement(lastChance, {
    get dependencyRoots() {
      if (hasReachedMarker || isCalledByAnAspect()) return [];
      removeMarker();
      remaining.splice(0).forEach((task) => runWithAspects(stage, task));
      return [];
    },
  });
  stage.node.addDependency(lastChance);
}

/** Runs the task, and then applies the app's aspects to the constructs that it made, because CDK will not. */
function runWithAspects(stage: IConstruct, task: () => void) {
  const before = new Set(stage.node.findAll());
  task();
  applyToNew(stage);

  function applyToNew(construct: IConstruct) {
    if (!before.has(construct)) {
      const { scopes } = construct.node;
      const applications = scopes.slice(scopes.indexOf(stage)).flatMap((scope) => Aspects.of(scope).applied);
      applications.sort((a, b) => a.priority - b.priority).forEach(({ aspect }) => aspect.visit(construct));
    }
    construct.node.children.filter((child) => !Stage.isStage(child)).forEach(applyToNew);
  }
}
