// The webhooks and aggregated APIs of known software, which the control plane calls at the address of their pods. `SOFTWARE` refers to these.
import { Answer, answerOf } from '../network/answer';

/** A version of a chart. It is absent if unknown. */
export type Version = readonly [major: number, minor: number, patch: number] | undefined;

export const LATEST: Version = [Infinity, 0, 0];

export interface ServerInstallation {
  readonly setting: (path: string) => unknown;
  readonly version: Version;
  readonly isAddon: boolean;
}

export interface PodServer {
  readonly role: 'webhook' | 'aggregated API';
  /** What does not work without it, as a clause. */
  readonly ifUnreachable: string;
  /** The labels of its pods, if `Software.pod` does not have them. */
  readonly labels?: Record<string, string>;
  /** The key of the values that holds the tolerations and the like of its pods. By default those are at the top. */
  readonly valuesAt?: string;
  /** The namespace of its add-on. It is absent if we do not know that. */
  readonly addonNamespace?: string;
  /** The keys of the values that set the port. The first that is set wins. */
  readonly portSettings: string[];
  /** The result is absent if unknown. */
  readonly defaultPort: (installation: ServerInstallation) => number | undefined;
  /** The port to suggest where the kubelet has the default one. */
  readonly sparePort?: number;
  readonly hostNetworkSetting: string;
  /** Whether it is registered with the control plane. By default it is. */
  readonly isCalled?: (installation: ServerInstallation) => Answer;
}

const isBefore = ([major, minor, patch]: NonNullable<Version>, ...[otherMajor, otherMinor, otherPatch]: NonNullable<Version>) =>
  (major - otherMajor || minor - otherMinor || patch - otherPatch) < 0;

export const ALB_WEBHOOK: PodServer = {
  role: 'webhook',
  ifUnreachable: 'no Ingress can be created, and by default no Service',
  portSettings: ['webhookBindPort'],
  defaultPort: () => 9443,
  hostNetworkSetting: 'hostNetwork',
};

export const CERT_MANAGER_WEBHOOK: PodServer = {
  role: 'webhook',
  ifUnreachable: 'no Issuer or Certificate can be created, and the start-up check of the chart fails its installation',
  labels: { 'app': 'webhook', 'app.kubernetes.io/name': 'webhook', 'app.kubernetes.io/component': 'webhook' },
  valuesAt: 'webhook',
  portSettings: ['webhook.config.securePort', 'webhook.securePort'],
  defaultPort: ({ isAddon, version }) => (isAddon || !version ? undefined : 10250),
  sparePort: 10260,
  hostNetworkSetting: 'webhook.hostNetwork',
};

export const METRICS_API: PodServer = {
  role: 'aggregated API',
  ifUnreachable: 'kubectl top and the Horizontal Pod Autoscaler get no metrics, and the deletion of a namespace hangs',
  labels: { 'app.kubernetes.io/name': 'metrics-server' },
  addonNamespace: 'kube-system',
  portSettings: ['containerPort'],
  defaultPort({ isAddon, version, setting }) {
    if (isAddon) return 10251;
    // The project's own chart is at version 3. Others of this name, such as Bitnami's, have other versions and other ports.
    if (!version || (version !== LATEST && version[0] !== 3) || /secure-port/.test(`${setting('args')}`)) return undefined;
    return isBefore(version, 3, 10, 0) ? 4443 : 10250;
  },
  sparePort: 10251,
  hostNetworkSetting: 'hostNetwork.enabled',
  isCalled: ({ setting }) => (setting('apiService.create') === false ? 'no' : 'yes'),
};

export const KARPENTER_WEBHOOK: PodServer = {
  role: 'webhook',
  ifUnreachable: 'Karpenter\'s pools and classes cannot be created or converted',
  portSettings: ['webhook.port'],
  defaultPort: () => 8443,
  hostNetworkSetting: 'hostNetwork',
  isCalled({ version, setting }) {
    const isEnabled = setting('webhook.enabled');
    if (isEnabled === false || (version && !isBefore(version, 1, 1, 0))) return 'no';
    if (!version) return 'maybe';
    if (isEnabled !== undefined) return answerOf(isEnabled === true || undefined);
    if (isBefore(version, 0, 33, 0) || !isBefore(version, 0, 37, 3)) return 'yes';
    // Each release between those began with the webhook off, and a later patch may have turned it on.
    return version[2] === 0 ? 'no' : 'maybe';
  },
};

export const ISTIO_WEBHOOK: PodServer = {
  role: 'webhook',
  ifUnreachable: 'no pod that should get a sidecar can be created',
  labels: { 'app': 'istiod', 'istio': 'pilot', 'app.kubernetes.io/name': 'istiod' },
  portSettings: [],
  defaultPort: () => 15017,
  hostNetworkSetting: 'hostNetwork',
};

export const CUSTOM_METRICS_API: PodServer = {
  role: 'aggregated API',
  ifUnreachable: 'the Horizontal Pod Autoscaler gets no custom metrics, and the deletion of a namespace hangs',
  labels: { 'app.kubernetes.io/name': 'prometheus-adapter' },
  portSettings: ['listenPort'],
  defaultPort: () => 6443,
  hostNetworkSetting: 'hostNetwork.enabled',
};
