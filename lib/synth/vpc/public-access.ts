// VPC Block Public Access, as far as the app sets it: https://docs.aws.amazon.com/vpc/latest/userguide/security-vpc-bpa.html
import { VpcReading } from './reading';
import { Subnet } from '../../network/model';

const MODES: Record<string, Subnet['internetBlock']> = { 'block-bidirectional': 'bidirectional', 'block-ingress': 'ingress' };

/** Both modes of an exclusion let traffic out, so a subnet that may have one is not blocked. */
export function withInternetBlocks(reading: VpcReading, subnets: Subnet[]): Subnet[] {
  const mode = modeInApp(reading);
  const isExcluded = (id: string, property: string) => reading.attachedTo(id, 'AWS::EC2::VPCBlockPublicAccessExclusion', property, 'routes').length > 0;
  const isVpcExcluded = isExcluded(reading.base.id, 'VpcId');
  return subnets.map((subnet) => {
    const isSpared = isVpcExcluded || isExcluded(subnet.id, 'SubnetId');
    return { ...subnet, internetBlock: isSpared ? undefined : mode ?? subnet.internetBlock };
  });
}

/** The setting holds for every VPC of its account and region. */
function modeInApp({ app, owner, region, notes }: VpcReading): Subnet['internetBlock'] {
  const [options] = app.ofType('AWS::EC2::VPCBlockPublicAccessOptions')
    .filter(({ template }) => (owner ? template.environment === owner.template.environment : template.region === region));
  const mode = options?.text('InternetGatewayBlockMode');
  if (mode === undefined || mode === 'off') return undefined;
  if (owner && options.exists === 'yes' && MODES[mode]) return MODES[mode];
  const doubt = owner ? 'a condition or a parameter decides it' : 'synth cannot see whether this VPC is excluded from it';
  notes.push({ text: `The VPC Block Public Access of ${options.name} was not checked, because ${doubt}.` });
  return undefined;
}
