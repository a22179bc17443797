import { DATED_FACTS, lacksAmazonLinux2 } from '../../cluster/dated-facts';
import { Startup } from '../../cluster/startup';
import { unique } from '../../util/collections';
import { A_NODE_CONFIG } from '../boot-faults';
import { Finding } from '../finding';
import { forResources } from '../fixes/audience';
import { listed, namesOf } from '../phrases';
import { Rule } from '../rule';

/** Nodes ask SSM for an image of Amazon Linux 2 that AWS never published. That is still CDK's default for self-managed nodes. */
export const retiredImageParameter: Rule<Startup, Finding> = { id: 'unsupported-version', check };

function check(startup: Startup): Finding[] {
  const boots = startup.boots().filter(({ image, imageParameter }) => image === 'al2' && lacksAmazonLinux2(imageParameter?.version));
  if (boots.length === 0) return [];
  const groups = boots.map(({ group }) => group);
  const parameters = listed(unique(boots.map(({ imageParameter }) => imageParameter!.name)));
  const ownImage = boots.every(({ isMadeByCluster }) => isMadeByCluster) ? '' : 'such an image as its machineImage, and with ';
  return [{
    rule: 'unsupported-version',
    key: 'image parameters',
    headline: `EKS has no Amazon Linux 2 images after Kubernetes ${DATED_FACTS.lastVersionWithAmazonLinux2}.`,
    causes: [{ text: `${namesOf(groups)} asks for the SSM parameter ${parameters}, which does not exist` }],
    explanation: ['CloudFormation would refuse the stack.'],
    fixes: [forResources(groups, (alike) => ({
      l2: `give ${namesOf(alike)} Bottlerocket, with ${ownImage}machineImageType: MachineImageType.BOTTLEROCKET and no bootstrapOptions, `
        + 'or replace it by a node group with an amiType of AL2023',
      template: `give ${namesOf(alike)} an image of Amazon Linux 2023, with ${A_NODE_CONFIG} as its user data`,
    }))],
    resourceIds: groups.map(({ id }) => id),
  }];
}
