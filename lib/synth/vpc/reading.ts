import { unseenChangers } from './unseen-changes';
import { Note } from '../../cluster/assessment';
import { Named, Network, NetworkPart } from '../../network/model';
import { audienceOf } from '../cdk-internals';
import { AppIndex, Attachment, Resource } from '../template/model';

/** The state of reading one VPC: what we knew of it at the start, and which of the app's resources change it. */
export class VpcReading {
  /** Maps each resource that changes the VPC to the part of the network that is incomplete until that resource exists. */
  public readonly sources = new Map<Resource, NetworkPart>();
  /** What synth could not check of this VPC. */
  public readonly notes: Note[] = [];
  /** The VPC's own resource, if the app defines it. */
  public readonly owner: Resource | undefined;

  constructor(
    public readonly app: AppIndex,
    public readonly base: Network,
    public readonly region: string,
    /** The resources to read as if they did not exist yet. */
    private readonly without = new Set<Resource>(),
  ) {
    this.owner = app.resource(base.id, 'AWS::EC2::VPC');
  }

  /** Returns the resources that are attached to `id`, and adds them to `sources`. */
  public attachedTo(
    id: string,
    type: string,
    property: string,
    part: NetworkPart,
    bears = (_resource: Resource) => true,
  ): Attachment[] {
    const attachments = this.app.attachedTo(id, type, property).filter(({ resource }) => !this.without.has(resource) && bears(resource));
    attachments.forEach(({ resource }) => this.sources.set(resource, part));
    return attachments;
  }

  /** Whether the app gives `id` to code that we cannot read, such as a custom resource. That code may add routes or rules to it. */
  public mayChangeUnseen(id: string, part: NetworkPart, bears = (_resource: Resource) => true): boolean {
    const changers = unseenChangers(this.app, id).filter(bears);
    changers.forEach((resource) => this.sources.set(resource, part));
    return changers.length > 0;
  }

  public named(id: string): Named {
    return namedIn(this.app, id);
  }
}

/** Names a resource for messages. If the app knows it only as an attribute, as with a VPC's default ACL, a fix must use an L1. */
export function namedIn(app: AppIndex, id: string): Named {
  const resource = app.resource(id);
  const isOfL2 = resource?.id === id && audienceOf(resource.construct) === 'l2';
  return { id, name: app.symbols.label(id), audience: resource && (isOfL2 ? 'l2' : 'template') };
}
