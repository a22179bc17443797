import { EarlyObject, Startup } from '../../cluster/startup';
import { groupBy, unique } from '../../util/collections';
import { Finding, Fix, fix } from '../finding';
import { allOf } from '../fixes/audience';
import { listed, namesOf } from '../phrases';
import { Rule } from '../rule';

/** CDK does not put a manifest after its namespace, or after the ALB controller. The race is often won, so this is never enforced. */
export const wrongOrder: Rule<Startup, Finding> = {
  id: 'wrong-order',
  check: (startup) => groupBy(startup.earlyObjects(), keyOf).map(describe),
};

const keyOf = ({ need, maker }: EarlyObject) => JSON.stringify([need, maker.id]);

const holdersOf = (objects: EarlyObject[]) => namesOf(objects.map(({ holder }) => holder));

function describe(objects: EarlyObject[]): Finding {
  const [{ need, maker }] = objects;
  const isNamespace = need.kind === 'namespace';
  const made = isNamespace ? `makes the namespace ${need.namespace}` : 'installs the ALB controller';
  const titles = groupBy(objects, ({ holder }) => holder.id).map((alike) => `${listed(unique(alike.map(({ object }) => object)), 3)} in ${alike[0].holder.name}`);
  return {
    rule: 'wrong-order',
    key: keyOf(objects[0]),
    headline: `Kubernetes objects may be deployed before ${isNamespace ? 'their namespace exists' : 'the ALB controller, and deleted after it'}.`,
    causes: [{ text: `${maker.name} ${made}, and nothing makes these wait for that: ${listed(titles)}` }],
    explanation: [isNamespace
      ? 'Whenever an object comes first, the deployment fails because the namespace is not found, and rolls back.'
      : 'The deployment may then fail to apply them. If the controller is deleted first, what it made for them stays, and blocks the deletion of the VPC.'],
    fixes: [allOf(editsFor(objects))],
    resourceIds: objects.map(({ holder }) => holder.id),
  };
}

function editsFor(objects: EarlyObject[]): Fix[] {
  const [{ need, maker }] = objects;
  if (need.kind === 'namespace' && need.isMadeByChart && objects.some(({ isReversed }) => isReversed)) {
    return [
      fix(`add a new KubernetesManifest for the namespace ${need.namespace}, with overwrite: true, which then owns that namespace`),
      fix(`on ${holdersOf(objects)} and on ${maker.name}, call node.addDependency() with that manifest`),
    ];
  }
  const others = objects.filter(({ holder }) => holder.id !== maker.id);
  const reversed = others.filter(({ isReversed }) => isReversed);
  const edits: Fix[] = [];
  if (others.length < objects.length) edits.push(fix(`put the Namespace first in ${maker.name}`));
  if (reversed.length > 0) edits.push(fix(`remove what makes ${maker.name} wait for ${holdersOf(reversed)}`));
  if (others.length > 0) edits.push(fix(`on ${holdersOf(others)}, call node.addDependency() with ${maker.name}`));
  return edits;
}
