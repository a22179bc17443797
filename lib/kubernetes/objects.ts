// The fields that we read of Kubernetes objects. https://kubernetes.io/docs/reference/kubernetes-api/

export type Annotations = Record<string, string | undefined>;

export interface Explained {
  readonly reason?: string;
  readonly message?: string;
}

export interface Condition extends Explained {
  readonly type: string;
  readonly status: string;
  readonly lastTransitionTime?: string;
  readonly observedGeneration?: number;
}

/** A tree of field names, each with the prefix `f:`. */
export interface FieldSet {
  readonly [name: string]: FieldSet | undefined;
}

/** The fields that one client wrote last. https://kubernetes.io/docs/reference/using-api/server-side-apply/#field-management */
export interface ManagedFields {
  readonly manager?: string;
  readonly fieldsV1?: FieldSet;
}

/** The name under which the API server records our own patches. */
export const FIELD_MANAGER = 'cdk-eks-preflight';

export interface Deployment {
  readonly metadata: { readonly generation: number; readonly creationTimestamp?: string; readonly managedFields?: ManagedFields[] };
  readonly spec: {
    readonly replicas: number;
    readonly paused?: boolean;
    readonly selector: { readonly matchLabels?: Record<string, string> };
    readonly template: { readonly metadata: { readonly labels: Record<string, string>; readonly annotations?: Annotations } };
  };
  /** A count of zero is left out. */
  readonly status: {
    readonly observedGeneration?: number;
    readonly replicas?: number;
    readonly updatedReplicas?: number;
    readonly availableReplicas?: number;
    readonly conditions?: Condition[];
  };
}

export interface ContainerStatus {
  readonly image: string;
  readonly state?: { readonly waiting?: Explained; readonly terminated?: Explained & { readonly exitCode?: number } };
  readonly restartCount?: number;
}

export interface Metadata {
  readonly name: string;
  readonly namespace?: string;
  readonly uid: string;
  readonly labels?: Record<string, string>;
  readonly annotations?: Annotations;
  readonly creationTimestamp: string;
  readonly deletionTimestamp?: string;
  readonly generation?: number;
  readonly managedFields?: ManagedFields[];
  readonly ownerReferences?: { readonly kind: string }[];
}

export interface Requirement {
  readonly key: string;
  readonly operator: string;
  readonly values?: string[];
}

export interface Container {
  readonly image?: string;
  readonly env?: { readonly name: string; readonly value?: string }[];
  readonly envFrom?: object[];
}

export interface PodSpec {
  readonly schedulerName: string;
  readonly nodeName?: string;
  readonly dnsPolicy?: string;
  readonly tolerations?: { readonly key?: string; readonly operator?: string; readonly value?: string; readonly effect?: string }[];
  readonly hostNetwork?: boolean;
  readonly serviceAccountName?: string;
  readonly containers?: Container[];
  readonly affinity?: {
    readonly nodeAffinity?: {
      readonly requiredDuringSchedulingIgnoredDuringExecution?: { readonly nodeSelectorTerms: { readonly matchFields?: Requirement[] }[] };
    };
  };
  readonly volumes?: { readonly hostPath?: { readonly path: string } }[];
}

export interface Node {
  readonly metadata: Metadata;
  readonly spec: { readonly providerID?: string; readonly taints?: { readonly key: string; readonly value?: string; readonly effect: string }[] };
  readonly status: {
    readonly conditions?: Condition[];
    readonly addresses?: { readonly type: string; readonly address: string }[];
    readonly daemonEndpoints?: { readonly kubeletEndpoint?: { readonly Port?: number } };
  };
}

export interface ConfigMap {
  readonly metadata?: Pick<Metadata, 'name' | 'annotations'>;
  readonly data?: Record<string, string | undefined>;
}

export interface Pod {
  readonly metadata: Metadata;
  readonly spec: PodSpec;
  readonly status: {
    readonly phase: string;
    /** Present if the kubelet has ended the pod, or turned it away. */
    readonly message?: string;
    readonly podIP?: string;
    readonly conditions?: Condition[];
    readonly initContainerStatuses?: ContainerStatus[];
    readonly containerStatuses?: ContainerStatus[];
  };
}

export interface Event extends Explained {
  readonly metadata: { readonly creationTimestamp: string };
  readonly lastTimestamp?: string | null;
  readonly count?: number;
  /** An event of the newer API has this in place of `lastTimestamp` and `count`, once it has been repeated. */
  readonly series?: { readonly count?: number; readonly lastObservedTime?: string };
  readonly involvedObject?: { readonly kind?: string; readonly name?: string; readonly uid?: string };
}

export const lastTimestampOf = ({ series, lastTimestamp, metadata }: Event): string =>
  series?.lastObservedTime ?? lastTimestamp ?? metadata.creationTimestamp;

/** The terms of a label selector that asks for all these labels. */
export const labelTermsOf = (labels: Record<string, string>): string[] => Object.entries(labels).map((label) => label.join('='));
