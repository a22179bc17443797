import { Assessment } from '../../cluster/assessment';
import { forCluster } from '../fixes/reader';
import { fixLines, namesOf } from '../phrases';
import { acknowledgementId, Case, rule } from '../rule';

/** Nodes boot with no CNI, and so never become Ready. We know this only from users' reports, so it is never enforced. */
export const noCni = rule({ id: 'no-cni', level: 'warning', find });

function find({ cluster }: Assessment): Case[] {
  // Windows nodes get their pods' addresses from the control plane.
  const groups = (cluster.contents?.hosts ?? []).filter((host) => host.kind === 'nodes').filter(({ hasCni, isWindows }) => hasCni === 'no' && isWindows === 'no');
  if (groups.length === 0) return [];
  const [names, late] = [namesOf(groups), namesOf(groups.flatMap(({ lateCnis }) => lateCnis))];
  const addAddon = forCluster(cluster, {
    l2: `add a CfnAddon for vpc-cni that does not depend on ${names} or on the cluster construct`,
    template: `add an AWS::EKS::Addon for vpc-cni that does not depend on ${names}`,
    aws: 'create the add-on vpc-cni',
  });
  const reorder = `create ${late} in the stack of ${names} or an earlier one, with no dependency on those nodes or on a construct that holds them`;
  return [{
    lines: [
      'Nodes would never become Ready, because they boot with no CNI.',
      `Cause: the cluster starts without the default add-ons, and ${late ? `${late} is deployed only after ${names}` : `nothing installs a CNI for ${names}`}.`,
      groups.some(({ isManaged }) => isManaged) ? 'The deployment would fail with NodeCreationFailure, and roll back.' : 'No pod could start on these nodes.',
      ...fixLines([late ? reorder : addAddon, `if something outside this app installs a CNI in time, acknowledge ${acknowledgementId('no-cni')}`]),
    ],
  }];
}
