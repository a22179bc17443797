import { Aws, Fn } from 'aws-cdk-lib';
import { ISubnet } from 'aws-cdk-lib/aws-ec2';
import { Repair } from './model';
import { Subnet } from '../../network/model';
import { isKnown } from '../../network/unknown-text';
import { latestBy } from '../../util/collections';
import { DeployOrder } from '../deploy/order';
import { Resource, Template } from '../template/model';
import { allSubnets, evaluateId, ifGiven } from '../vpc/imported';

/** Says how an endpoint may refer to a subnet or a route table, so that the template always deploys. */
export class NetworkTokens {
  private readonly givenSubnets: ISubnet[];
  private readonly given: Map<string | undefined, string>;

  /**
   * @param home The template that gets the endpoints.
   * @param users The clusters that will wait for the endpoints. The tokens of their `vpc` name the subnets of an imported VPC.
   * @param condition The name of the condition that the endpoints will have, if any.
   */
  constructor(
    private readonly home: Template, private readonly users: Repair[], private readonly condition: unknown, private readonly order: DeployOrder,
  ) {
    const importers = latestBy(users, ({ entry }) => entry.vpc);
    this.givenSubnets = importers.flatMap(({ entry }) => allSubnets(entry.vpc));
    this.given = new Map(importers.flatMap(({ entry, cluster }) => allSubnets(entry.vpc)
      .flatMap((subnet) => [subnet.subnetId, subnet.routeTable.routeTableId])
      .map((token) => [evaluateId(cluster.template, token), token])));
  }

  /** The token for an ID of the model. It is absent if no reference is safe. */
  public of(id: string | undefined): string | undefined {
    const resource = this.home.app.resource(id);
    if (resource) return this.referenceTo(resource);
    const isPhysical = id !== undefined && isKnown(id) && /^(subnet|rtb)-/.test(id);
    return this.given.get(id) ?? (isPhysical ? id : undefined);
  }

  /** EC2 refuses an endpoint with two subnets in one zone. So zones that different conditions choose from the same pair count as one. */
  public zoneOf(subnet: Subnet): string | undefined {
    if (subnet.zone !== undefined) return this.home.app.symbols.ignoringConditions(subnet.zone);
    return ifGiven(() => this.givenSubnets.find(({ subnetId }) => subnetId === this.of(subnet.id))?.availabilityZone);
  }

  private referenceTo(resource: Resource): string | undefined {
    const { home, users, order } = this;
    const { construct: { ref }, definition: { Condition }, template } = resource;
    if (template === home) {
      return Condition === undefined || Condition === this.condition ? ref : Fn.conditionIf(String(Condition), ref, Aws.NO_VALUE).toString();
    }
    // The cluster's stack refers to the VPC's own subnets already, so such a reference adds no cycle and cannot dangle.
    if (this.given.has(resource.id)) return ref;
    const comesTooLate = ({ cluster }: Repair) =>
      (template.root === cluster.template.root && template.root !== home.root) || order.waitsFor(resource, cluster);
    return isConditional(resource) || users.some(comesTooLate) ? undefined : ref;
  }
}

const isConditional = (resource: Resource | undefined): boolean =>
  resource !== undefined && (resource.definition.Condition !== undefined || isConditional(resource.template.resourceInParent));
