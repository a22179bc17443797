// How the library joins a synthesis. The phases run once for each App or Stage:
//
//   read     turns the finished construct tree into models. Each of the other phases starts from a reading.
//   repair   creates the endpoints that `addVpcEndpoints()` asks for. The app's aspects then visit them.
//   wire     creates the probes and the guard of aws-auth, puts the deploy-time steps in order, and tells each step about the app.
//            Its last part drops each `DependsOn` of ours that the rest of the template implies, and runs when CDK has added them all.
//   check    judges each cluster. It changes no template, so it runs in a validation, when CDK has put the stacks in order.
import { CfnResource } from 'aws-cdk-lib';
import { IConstruct } from 'constructs';
import { afterAspects, whenAspectsRun } from './after-aspects';
import { guarded } from './annotate';
import { whenDependenciesAreAdded } from './cdk-dependency-internals';
import { requireHook } from './cdk-internals';
import { checkCluster, recordLeftOutClusters } from './check-cluster';
import { anchorOf, isClusterResource, isEksResource } from './cluster/sites';
import { inheritCondition } from './deploy/conditions';
import { dropImpliedDependencies } from './deploy/implied-dependencies';
import { orderOf } from './deploy/order';
import { ownDependencies } from './deploy/own-dependencies';
import { wireDeployment } from './deploy/wiring';
import { printHiddenNotes } from './hidden-notes';
import { repairClusters } from './repair';
import { orderAfterScopes } from './repair/scopes';
import { PreflightEntry, stageOf, stateOf } from './state';
import { indexOf, read, Reading } from './survey';
import { AppIndex } from './template/model';
import { unique } from '../util/collections';

/** Has the cluster repaired, wired and checked in every synthesis. */
export function addPreflight(cluster: IConstruct, entry: PreflightEntry): void {
  const [stage, state] = [stageOf(cluster), stateOf(cluster)];
  state.preflights.set(cluster, entry);
  whenAspectsRun(entry.scope, () => {
    if (state.isWiringDue) return;
    state.isWiringDue = true;
    addValidationOnce(stage);
    afterAspects(stage, [() => repair(stage), () => wire(stage)]);
  });
}

/** Has the cluster to which the construct belongs checked in this synthesis, if the construct is an EKS resource. */
export function addToChecks(construct: IConstruct): void {
  if (!isEksResource(construct)) return;
  const [stage, state] = [stageOf(construct), stateOf(construct)];
  state.visited.add(construct);
  if (!state.check) checkAtValidation(stage, undefined);
}

function repair(stage: IConstruct) {
  // An app that is synthesized twice holds the endpoints of the first time, and must get the same plan again.
  const { endpointHolders } = stateOf(stage);
  if (endpointHolders.size === 0) return;
  const placements = repairClusters(read(stage, { parameters: 'defaults', leaveOut: (construct) => endpointHolders.has(construct) }));
  if (placements.length > 0) orderAfterScopes(placements, indexOf(stage, { parameters: 'defaults' }));
}

function wire(stage: IConstruct) {
  const state = stateOf(stage);
  state.isWiringDue = false;
  // A guard that is missing would let a deployment do harm, so an error here fails the synth.
  for (const entry of state.preflights.values()) entry.addLastResources?.();
  guarded([...state.preflights.keys()], () => {
    // A deployment may give a parameter any value, and the template must be right for each of them.
    const reading = read(stage, { parameters: 'unknown' });
    const order = orderOf(reading.app);
    for (const cluster of reading.clusters) {
      const entry = state.preflights.get(cluster.site.anchor);
      if (entry) guarded([cluster.site.anchor], () => wireDeployment(cluster, entry, order));
    }
    for (const { scope, clusterResource, repair: request } of state.preflights.values()) {
      // The repair has decided the condition of its endpoints, which other clusters may share.
      inheritCondition(scope.node.children.filter((child) => child !== request?.own), reading.app.resourceOf(clusterResource));
    }
    checkAtValidation(stage, reading.app.hasIgnoredDefaults ? undefined : reading);
    pruneWhenComplete(stage, reading.app);
  });
}

function pruneWhenComplete(stage: IConstruct, app: AppIndex) {
  const state = stateOf(stage);
  // The app may have taken a cluster out of the tree, and CDK would never come to a hook there.
  const entry = [...state.preflights.values()].find(({ clusterResource }) => app.resourceOf(clusterResource));
  if (!entry) return;
  whenDependenciesAreAdded(entry.scope, () => guarded([...state.preflights.keys()], () => {
    dropImpliedDependencies(ownDependencies(state, app), app);
  }));
}

function checkAtValidation(stage: IConstruct, reading: Reading | undefined) {
  stateOf(stage).check = () => check(stage, reading);
  addValidationOnce(stage);
}

function addValidationOnce(stage: IConstruct) {
  const state = stateOf(stage);
  if (state.hasValidation) return;
  state.hasValidation = true;
  stage.node.addValidation({
    validate() {
      requireHook(!state.isWiringDue);
      const due = state.check;
      state.check = undefined;
      due?.();
      if (due) printHiddenNotes(stage);
      return []; // Our checks only warn, and never stop a synth.
    },
  });
}

function check(stage: IConstruct, earlierReading: Reading | undefined) {
  const { preflights, visited } = stateOf(stage);
  guarded(unique([...preflights.keys(), ...constructsToBlame([...visited])]), () => {
    const reading = earlierReading ?? read(stage, { parameters: 'defaults' });
    recordLeftOutClusters(reading.app, [...visited, ...[...preflights.values()].map(({ clusterResource }) => clusterResource)]);
    for (const cluster of reading.clusters) {
      const { anchor, resource, members } = cluster.site;
      const isInScope = preflights.has(anchor) || [resource, ...members].some((part) => part && visited.has(part.construct));
      if (!isInScope) continue;
      guarded([anchor], () => {
        if ('error' in cluster) throw cluster.error;
        if (!cluster.isDummy) checkCluster(cluster, reading);
      });
    }
  });
}

/** The constructs that carry the note if the checks crash before they have found the clusters. */
function constructsToBlame(resources: CfnResource[]): IConstruct[] {
  const clusters = resources.filter(isClusterResource).map(anchorOf);
  return clusters.length > 0 ? clusters : resources.slice(0, 1);
}
