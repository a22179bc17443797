import { unseenChangers } from './unseen-changes';
import { Named, Network, NetworkPart } from '../../network/model';
import { isMadeByL2 } from '../cdk-internals';
import { AppIndex, Attachment, Resource } from '../template/model';

/** The reading of one VPC in progress: what was known of it before, and which of the app's resources bear on it. */
export class VpcReading {
  /** Each with the part of the network that is incomplete until it exists. */
  public readonly sources = new Map<Resource, NetworkPart>();
  /** The VPC's own resource, if the app defines it. */
  public readonly owner: Resource | undefined;

  constructor(
    public readonly app: AppIndex,
    public readonly base: Network,
    public readonly region: string,
  ) {
    this.owner = app.resource(base.id, 'AWS::EC2::VPC');
  }

  /** The resources attached to `id`, which are noted as bearing on the VPC. */
  public attachedTo(
    id: string,
    type: string,
    property: string,
    part: NetworkPart,
    bears = (_resource: Resource) => true,
  ): Attachment[] {
    const attachments = this.app.attachedTo(id, type, property).filter(({ resource }) => bears(resource));
    attachments.forEach(({ resource }) => this.sources.set(resource, part));
    return attachments;
  }

  /** Whether something that we cannot read is handed `id`, and so may add to it. */
  public mayChangeUnseen(id: string, part: NetworkPart, bears = (_resource: Resource) => true): boolean {
    const changers = unseenChangers(this.app, id).filter(bears);
    changers.forEach((resource) => this.sources.set(resource, part));
    return changers.length > 0;
  }

  public named(id: string): Named {
    return namedIn(this.app, id);
  }
}

/** Only an L1 can edit what the app knows as an attribute of a resource, such as the default ACL of a VPC. */
export function namedIn(app: AppIndex, id: string): Named {
  const resource = app.resource(id);
  const isOfL2 = resource?.id === id && isMadeByL2(resource.construct);
  return { id, name: app.symbols.label(id), reader: resource && (isOfL2 ? 'l2' : 'template') };
}
