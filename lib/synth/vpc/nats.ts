import { VpcReading } from './reading';
import { readUserData } from '../../cluster/boot/user-data';
import { Nat, RouteTable, Subnet } from '../../network/model';
import { byId, unique } from '../../util/collections';
import { AppIndex, Resource } from '../template/model';
import { field, flag, isUnknown, items, text, texts } from '../template/value';

/** Reads the NATs to which routes lead. A NAT that we cannot read is left out, so a path through it is unknown. */
export function readNats(reading: VpcReading, tables: RouteTable[], subnets: Subnet[]): Nat[] {
  const targets = tables
    .flatMap((table) => table.routes)
    .filter((route) => route.target.kind === 'nat')
    .map((route) => route.target.id);
  const subnetsById = byId(subnets);
  return [
    ...reading.base.nats,
    ...unique(targets).flatMap((id) => {
      const resource = reading.app.resource(id);
      if (resource?.type === 'AWS::EC2::NatGateway') return readGateway(reading, resource);
      return resource && isPlainInstance(reading.app, id) ? readInstance(reading, resource, subnetsById) : [];
    }),
  ];
}

function readGateway(reading: VpcReading, gateway: Resource): Nat[] {
  const [mode, connectivity] = [gateway.get('AvailabilityMode'), gateway.get('ConnectivityType')];
  if (isUnknown(mode) || isUnknown(connectivity)) return [];
  const publicKind = mode === 'regional' ? 'regional' : 'public';
  const kind = connectivity === 'private' ? 'private' : publicKind;
  return [{ ...reading.named(gateway.id), kind, subnetId: gateway.text('SubnetId') }];
}

/** Whether the app defines the instance, with one interface. With a second one, traffic may leave it through another subnet. */
export function isPlainInstance(app: AppIndex, id: string): boolean {
  const instance = app.resource(id, 'AWS::EC2::Instance');
  return instance !== undefined && items(instance.get('NetworkInterfaces')).length <= 1
    && app.attachedTo(id, 'AWS::EC2::NetworkInterfaceAttachment', 'InstanceId').length === 0;
}

function readInstance(reading: VpcReading, instance: Resource, subnets: Map<string, Subnet>): Nat[] {
  const interfaces = items(instance.get('NetworkInterfaces'));
  const userData = readUserData(instance.text('UserData') ?? '');
  const turnsCheckOff = !userData || /source-?dest-?check/i.test(userData.text);

  const subnetId = instance.text('SubnetId') ?? text(field(interfaces[0], 'SubnetId'));
  const groupIds = texts(instance.get('SecurityGroupIds') ?? field(interfaces[0], 'GroupSet'));
  const hasElasticIp = ['AWS::EC2::EIP', 'AWS::EC2::EIPAssociation'].some(
    (type) => reading.attachedTo(instance.id, type, 'InstanceId', 'routes').length > 0,
  );
  const asked = field(interfaces[0], 'AssociatePublicIpAddress');
  return [
    {
      ...reading.named(instance.id),
      kind: 'instance',
      subnetId,
      groupIds: groupIds.length > 0 ? groupIds : undefined,
      hasPublicIp: hasElasticIp || (asked === undefined ? subnets.get(subnetId ?? '')?.assignsPublicIp : flag(asked, false)),
      sourceDestCheck: turnsCheckOff ? undefined : flag(instance.get('SourceDestCheck'), true),
    },
  ];
}
