import { IVpc, ISubnet } from 'aws-cdk-lib/aws-ec2';
import { Subnet } from '../../network/model';
import { groupBy } from '../../util/collections';
import { isDummyValue, isImportedVpc, isLookedUp } from '../cdk-internals';
import { AppIndex, Template } from '../template/model';
import { cidr, known, text } from '../template/value';

/** What `Vpc.fromLookup` or `Vpc.fromVpcAttributes` tells us of a VPC. Neither gives its routes, endpoints or rules. */
export interface ImportedVpc {
  readonly id: string;
  readonly cidr?: string;
  readonly ownerId?: string;
  readonly subnets: Subnet[];
  /** On a lookup's first pass, CDK makes up every value. */
  readonly isDummy: boolean;
}

interface Imports {
  readonly vpcs: Map<string, ImportedVpc>;
  readonly vpcOfSubnet: Map<string, string>;
}

export function importedVpcs(app: AppIndex): Imports {
  return app.remember('imported VPCs', () => {
    const all = app.constructs.flatMap(([construct, template]) => (isImportedVpc(construct) ? [read(construct, template)] : []));
    const vpcs = groupBy(all, (vpc) => vpc.id).map(merge);
    return {
      vpcs: new Map(vpcs.map((vpc) => [vpc.id, vpc])),
      vpcOfSubnet: new Map(vpcs.flatMap((vpc) => vpc.subnets.map((subnet) => [subnet.id, vpc.id] as const))),
    };
  });
}

/** CDK's getters throw for an attribute that an import was not given. */
export function ifGiven<T>(get: () => T): T | undefined {
  try {
    return get();
  } catch {
    return undefined;
  }
}

export const allSubnets = (vpc: IVpc): ISubnet[] => [...vpc.publicSubnets, ...vpc.privateSubnets, ...vpc.isolatedSubnets];

/** A subnet imported from a token list stands for the whole list. */
export const evaluateId = (template: Template, id: string | undefined): string | undefined => {
  const value = template.valueOf([id]);
  return text(Array.isArray(value) ? value[0] : value);
};

function read(vpc: IVpc, template: Template): ImportedVpc {
  const lookedUp = isLookedUp(vpc);
  const subnetsOfType = (subnets: ISubnet[], type: Subnet['lookedUpAs']) =>
    subnets.map((subnet): Subnet => {
      const id = evaluateId(template, subnet.subnetId) ?? '';
      const name = template.app.symbols.label(id);
      return {
        id,
        name,
        path: name,
        cidr: cidr(
          evaluateId(
            template,
            ifGiven(() => subnet.ipv4CidrBlock),
          ),
        ),
        routeTableId: evaluateId(template, subnet.routeTable.routeTableId),
        isImportedAsPublic: type === 'public' || undefined,
        // We trace by the zones and types only of a lookup. With fromVpcAttributes(), the user may have given any.
        ...(lookedUp && { zone: subnet.availabilityZone, lookedUpAs: type }),
      };
    });
  const subnets = [
    ...subnetsOfType(vpc.publicSubnets, 'public'),
    ...subnetsOfType(vpc.privateSubnets, 'private'),
    ...subnetsOfType(vpc.isolatedSubnets, 'isolated'),
  ];
  const id = evaluateId(template, vpc.vpcId) ?? '';
  return {
    id,
    cidr: cidr(
      evaluateId(
        template,
        ifGiven(() => vpc.vpcCidrBlock),
      ),
    ),
    ownerId: lookedUp ? known(template.valueOf(vpc.env.account)) : undefined,
    subnets,
    isDummy:
      Boolean(lookedUp && vpc.selectSubnets({ subnets: allSubnets(vpc) }).isPendingLookup) ||
      [id, ...subnets.map((subnet) => subnet.id)].some(isDummyValue),
  };
}

/** Several stacks may import one VPC. We prefer the values of a lookup, because a lookup knows the most. */
function merge(views: ImportedVpc[]): ImportedVpc {
  const subnets = groupBy(
    views.flatMap((view) => view.subnets),
    (subnet) => subnet.id,
  ).map((alike) => alike.find((subnet) => subnet.lookedUpAs) ?? alike.find((subnet) => subnet.routeTableId) ?? alike[0]);
  return { ...(views.find((view) => view.ownerId) ?? views.find((view) => view.cidr) ?? views[0]), subnets };
}
