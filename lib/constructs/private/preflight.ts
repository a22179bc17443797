import { Aws } from 'aws-cdk-lib';
import { Construct, IConstruct } from 'constructs';
import { NetworkCheck, ProbeCheck, permissionsToRead } from './network-checks';
import { servicesOf } from './props';
import { addOptions, newRepairRequest } from './repair-request';
import { Responder, ResponderProps } from './responder';
import { Permission } from './roles';
import { clusterResource, functionSubnetIds, hasHandlerInVpc, hasPrivateApi, StockCluster } from './stock-cluster';
import { isListToken } from '../../synth/given-subnets';
import { addPreflight } from '../../synth/phases';
import { PreflightEntry } from '../../synth/state';
import { DeployChecks, PreflightOptions, VpcEndpointsOptions } from '../options';
import { keepFunctionsWorking } from './injectors';

export interface PreflightProps extends PreflightOptions {
  readonly placeClusterHandlerInVpc?: boolean;
}

/** What the public construct knows, beyond the user's props. */
export interface PreflightContext {
  /** Whether a CoreDNS step takes the place of the stock patch, and so must guard the migration. */
  readonly replacesStockPatch: boolean;
  /** A `ClusterPreflight`, on which an acknowledgement counts for the cluster. */
  readonly deputy?: IConstruct;
}

const ID = 'EksPreflight';

/** A new permission can take minutes to apply. So the migration guard's permission is in the responder's role, which is made before the cluster. */
const TO_GUARD_A_MIGRATION: Permission = { actions: ['cloudformation:DescribeStackResource'], resources: [Aws.STACK_ID] };

/** All that the three public constructs add to a cluster. Deployed stacks hold the construct IDs under it, so none of them can change. */
export class Preflight extends Construct {
  /** The network checks, for which the CoreDNS step waits. */
  public readonly checks: Construct[] = [];

  private readonly responderProps: () => ResponderProps;
  private readonly entry: PreflightEntry;
  private madeResponder?: Responder;

  constructor(public readonly cluster: StockCluster, props: PreflightProps, { replacesStockPatch, deputy }: PreflightContext) {
    if (cluster.node.tryFindChild(ID)) {
      throw new Error(
        `${cluster.node.path} has the preflight checks already: a verified cluster needs no ClusterPreflight, and no cluster needs two.`,
      );
    }
    super(cluster, ID);
    keepFunctionsWorking(this);
    const mode = props.deployChecks ?? DeployChecks.ENFORCE;
    if (!Object.values(DeployChecks).includes(mode)) {
      throw new Error(`deployChecks must be one of ${Object.values(DeployChecks).join(', ')}, but is ${JSON.stringify(mode)}.`);
    }

    this.responderProps = () => ({
      cluster,
      inVpc: props.placeClusterHandlerInVpc ?? hasHandlerInVpc(cluster),
      logGroup: props.preflightLogGroup,
      permissions: [...mode === DeployChecks.OFF ? [] : permissionsToRead(cluster), ...replacesStockPatch ? [TO_GUARD_A_MIGRATION] : []],
    });

    const notes: PreflightEntry['notes'] = {};
    let probeCheck: ProbeCheck | undefined;
    if (mode !== DeployChecks.OFF) {
      const checkProps = { cluster, responder: this.responder, mode };
      this.checks.push(new NetworkCheck(this, 'Network', checkProps));
      if (hasPrivateApi(cluster) && functionSubnetIds(cluster).some(isListToken)) {
        notes.wire = [{ text: 'The deployment will not probe the subnets of the cluster, because they are given as one list whose items synth cannot see.' }];
      } else if (hasPrivateApi(cluster)) {
        probeCheck = new ProbeCheck(this, 'Probe', checkProps);
        this.checks.push(probeCheck);
      }
    }

    this.entry = {
      scope: this,
      clusterResource: clusterResource(cluster),
      vpc: cluster.vpc,
      deputy,
      centralEndpoints: servicesOf(props.centralEndpoints, 'centralEndpoints cannot list'),
      addProbes: probeCheck?.addProbes,
      notes,
    };
    addPreflight(cluster, this.entry);
    if (this.entry.centralEndpoints.length > 0 && !probeCheck) {
      this.remark('Nothing will try the centralEndpoints at deploy either, because this cluster gets no probe.');
    }
  }

  /** A cluster that has no deploy-time step gets no responder. */
  public get responder(): Responder {
    this.madeResponder ??= new Responder(this, 'Responder', this.responderProps());
    return this.madeResponder;
  }

  /** Has the function called in each synthesis, after the app's aspects and before the wire phase reads the app. */
  public whenAppIsFinished(addResources: () => void): void {
    this.entry.addLastResources = addResources;
  }

  /** Adds sentences to the cluster's note. */
  public remark(text: string): void {
    const { notes } = this.entry;
    notes.props = [...notes.props?.filter((note) => note.text !== text) ?? [], { text }];
  }

  public addVpcEndpoints(options: VpcEndpointsOptions): void {
    this.entry.repair ??= newRepairRequest(this, this.cluster);
    addOptions(this.entry.repair, options, this.cluster);
  }
}
