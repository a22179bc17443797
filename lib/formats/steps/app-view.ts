// What synth tells the two network checks about the app's own network. lib/formats/step-input has the form in which stacks store it.
import { SubnetNames } from '../../cluster/acknowledgements';
import { NetworkPart } from '../../network/model';

export interface AppView {
  /**
   * How many resources the app adds to each part of the network, in any of its stacks and under any condition. EC2 may not show
   * them yet. `vpc` is the VPC itself, with its DNS attributes. A part to which the app adds nothing is left out.
   */
  readonly makes: Partial<Record<NetworkPart | 'vpc', number>>;
  /** The services for which the app adds an endpoint. An entry may be unknown text. */
  readonly endpointServices: string[];
  /** The domains that the app's private hosted zones and forwarding rules take. EC2 does not show them. */
  readonly dnsZones: string[];
  readonly subnets: SubnetView[];
  /** What the app calls its subnets. Only format 2 has these names, and its acknowledgements use them. */
  readonly subnetNames?: SubnetNames[];
  /** The rules under which synth found a certain fault that is not about a path, such as `vpc-dns`. A rule that depends on a parameter is left out. */
  readonly warnings: string[];
}

export interface SubnetView {
  readonly id: string;
  /** Whether the app defines the subnet, so that a rollback may delete it. The default is false. */
  readonly isMadeByApp?: boolean;
  /** Whether the subnet's default route leads to an internet gateway. Absent if unknown. */
  readonly isPublic?: boolean;
  /**
   * The destinations, by `destinationName`, that synth found blocked for every caller here, even with all that the app adds.
   * Absent if there are none, or if the block depends on a condition or a parameter.
   */
  readonly blocked?: string[];
}
