import { join } from 'node:path';
import { fromCondaForge } from '../cache';

const VERSION = '1.34.3';

export const kubernetesLab = fromCondaForge('Kubernetes control plane', `kubernetes-${VERSION}`, [`kubernetes-server=${VERSION}`, 'etcd']);

export const binary = (name: string) => join(kubernetesLab.home, 'bin', name);
