import { Assessment } from '../../cluster/assessment';
import { acknowledgementId } from '../catalogue';
import { Finding, fix } from '../finding';
import { forCluster } from '../fixes/audience';
import { namesOf } from '../phrases';
import { Rule } from '../rule';

/** Nodes boot with no CNI, and so never become Ready. We know this only from users' reports, so it is never enforced. */
export const noCni: Rule<Assessment, Finding> = { id: 'no-cni', check };

function check({ cluster }: Assessment): Finding[] {
  // Windows nodes get their pods' addresses from the control plane.
  const groups = (cluster.contents?.hosts ?? []).filter((host) => host.kind === 'nodes').filter(({ hasCni, isWindows }) => hasCni === 'no' && isWindows === 'no');
  if (groups.length === 0) return [];
  const names = namesOf(groups);
  const lateCnis = groups.flatMap((group) => group.lateCnis);
  const addAddon = forCluster(cluster, {
    l2: `add a CfnAddon for vpc-cni that does not depend on ${names} or on the cluster construct`,
    template: `add an AWS::EKS::Addon for vpc-cni that does not depend on ${names}`,
  });
  const late = namesOf(lateCnis);
  const [cause, cure] = lateCnis.length === 0 ? [`nothing installs a CNI for ${names}`, addAddon] : [
    `${late} is deployed only after ${names}`,
    fix(`create ${late} in the stack of ${names} or an earlier one, with no dependency on those nodes or on a construct that holds them`),
  ];
  const isAwaited = groups.some(({ isManaged }) => isManaged);
  return [{
    rule: 'no-cni',
    key: 'none in time',
    headline: 'Nodes would never become Ready, because they boot with no CNI.',
    causes: [{ text: `the cluster starts without the default add-ons, and ${cause}` }],
    explanation: [isAwaited ? 'The deployment would fail with NodeCreationFailure, and roll back.' : 'No pod could start on these nodes.'],
    fixes: [cure, fix(`if something outside this app installs a CNI in time, acknowledge ${acknowledgementId('no-cni')}`)],
    resourceIds: groups.map(({ id }) => id),
  }];
}
