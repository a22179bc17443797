import { readAdmissions } from './admissions';
import { readBoots } from './boots';
import { readEarlyObjects } from './early-objects';
import { readUntrustedHandlers } from './handlers';
import { readNodeRoles } from './node-roles';
import { Startup } from '../../cluster/startup';
import { SurveyedCluster } from '../survey';

export function startupOf({ site, cluster, vpc: { network } }: SurveyedCluster): Startup {
  const once = <T>(part: string, read: () => T) => () => site.template.app.remember(`${part} of ${site.anchor.node.path}`, read);
  return {
    cluster,
    network,
    boots: once('boots', () => readBoots(site)),
    nodeRoles: once('node roles', () => readNodeRoles(site)),
    admissions: () => readAdmissions(site),
    untrustedHandlers: () => readUntrustedHandlers(site),
    earlyObjects: () => readEarlyObjects(site),
  };
}
