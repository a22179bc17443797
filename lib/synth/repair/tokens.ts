import { Aws, Fn } from 'aws-cdk-lib';
import { ISubnet, IVpc } from 'aws-cdk-lib/aws-ec2';
import { Subnet } from '../../network/model';
import { isKnown } from '../../network/unknown-text';
import { DeployOrder } from '../deploy/order';
import { Resource } from '../template/model';
import { allSubnets, evaluateId, ifGiven } from '../vpc/imported';

/** Says how an endpoint in the cluster's stack may refer to a subnet or a route table, so that the template always deploys. */
export class NetworkTokens {
  private readonly givenSubnets: ISubnet[];
  private readonly given: Map<string | undefined, string>;

  /**
   * @param vpc The cluster's own, whose tokens name the subnets of an imported VPC.
   * @param condition The name of the condition that the endpoints will have, if any.
   */
  constructor(private readonly cluster: Resource, vpc: IVpc, private readonly condition: unknown, private readonly order: DeployOrder) {
    this.givenSubnets = allSubnets(vpc);
    const tokens = this.givenSubnets.flatMap((subnet) => [subnet.subnetId, subnet.routeTable.routeTableId]);
    this.given = new Map(tokens.map((token) => [evaluateId(cluster.template, token), token]));
  }

  /** The token for an ID of the model. It is absent if no reference is safe. */
  public of(id: string | undefined): string | undefined {
    const resource = this.cluster.template.app.resource(id);
    if (resource) return this.referenceTo(resource);
    const isPhysical = id !== undefined && isKnown(id) && /^(subnet|rtb)-/.test(id);
    return this.given.get(id) ?? (isPhysical ? id : undefined);
  }

  public zoneOf(subnet: Subnet): string | undefined {
    return subnet.zone ?? ifGiven(() => this.givenSubnets.find(({ subnetId }) => subnetId === this.of(subnet.id))?.availabilityZone);
  }

  private referenceTo(resource: Resource): string | undefined {
    const { cluster, order } = this;
    const { construct: { ref }, definition: { Condition }, template } = resource;
    if (template === cluster.template) {
      return Condition === undefined || Condition === this.condition ? ref : Fn.conditionIf(String(Condition), ref, Aws.NO_VALUE).toString();
    }
    // The cluster's stack refers to the VPC's own subnets already, so such a reference adds no cycle and cannot dangle.
    if (this.given.has(resource.id)) return ref;
    return isConditional(resource) || order.waitsFor(resource, cluster) ? undefined : ref;
  }
}

const isConditional = (resource: Resource | undefined): boolean =>
  resource !== undefined && (resource.definition.Condition !== undefined || isConditional(resource.template.resourceInParent));
