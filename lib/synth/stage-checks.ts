import { CfnResource, Stack, Stage } from 'aws-cdk-lib';
import { IConstruct } from 'constructs';
import { acknowledges, annotate } from './annotate';
import { checkCluster } from './check-cluster';
import { anchorOf, TYPES } from './cluster/sites';
import { DeployOrder } from './deploy/order';
import { wireDeployment } from './deploy/wiring';
import { survey } from './survey';
import { AppIndex, stageOf } from './template/app-index';
import { internalError } from '../findings/internal-error';
import { notChecked } from '../findings/not-checked';
import { unique } from '../util/collections';

const EKS_TYPES = new Set(Object.values(TYPES).flat());

/** Every EKS resource that an aspect of ours has reached. */
const covered = new WeakSet<CfnResource>();

/** For each App or Stage, the resources reached in the synthesis that is under way. */
const waiting = new WeakMap<IConstruct, CfnResource[]>();

/**
 * An aspect runs too early to judge: it misses what later aspects add, and to resolve there freezes lazy values.
 * So it only notes the resources, and one validation for each App or Stage does the rest.
 */
export function checkAtValidation(construct: IConstruct): void {
  if (!CfnResource.isCfnResource(construct) || !EKS_TYPES.has(construct.cfnResourceType)) return;
  covered.add(construct);
  const stage = stageOf(construct);
  if (!waiting.has(stage)) {
    waiting.set(stage, []);
    stage.node.addValidation({ validate: () => validate(stage) });
  }
  waiting.get(stage)?.push(construct);
}

/** Returns no errors: our checks never stop a synth. */
function validate(stage: IConstruct): string[] {
  const resources = waiting.get(stage)?.splice(0) ?? [];
  if (resources.length === 0) return [];
  const clusters = unique(resources.filter(isCluster).map(anchorOf));
  guarded(clusters.length > 0 ? clusters : [resources[0]], () => {
    const order = new DeployOrder();
    for (const surveyed of survey(new AppIndex(stage))) {
      const { anchor, resource, members } = surveyed.site;
      if (![resource, ...members].some((part) => part && covered.has(part.construct))) continue;
      guarded([anchor], () => {
        if ('error' in surveyed) throw surveyed.error;
        if (!surveyed.isDummy) checkCluster(surveyed);
        wireDeployment(surveyed, order);
      });
    }
  });
  return [];
}

function guarded(clusters: IConstruct[], work: () => void) {
  try {
    work();
  } catch (error) {
    clusters.forEach((cluster) => annotate(cluster, internalError(error)));
  }
}

const isCluster = (construct: IConstruct): construct is CfnResource =>
  CfnResource.isCfnResource(construct) && TYPES.cluster.includes(construct.cfnResourceType);

/** CDK has written the Stage already, so the warning goes to a stack outside it, or if there is none, to the terminal. */
export function warnOfUncheckedClusters(stage: Stage): void {
  for (const cluster of stage.node
    .findAll()
    .filter(isCluster)
    .filter((resource) => !covered.has(resource))
    .map(anchorOf)) {
    const finding = notChecked(cluster.node.path, stageOf(cluster).node.path);
    if (acknowledges(cluster, finding.rule)) continue;
    const outer = stage.parentStage ?? stage.node.root;
    const stack = outer.node.findAll().find((construct) => Stack.isStack(construct) && stageOf(construct) === outer);
    annotate(stack ?? stage, finding);
    if (!stack) console.warn(`[Warning at /${stage.node.path}] ${finding.message}`);
  }
}
