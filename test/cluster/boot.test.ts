import { gzipSync } from 'node:zlib';
import { dnsAddressOf } from '../../lib/cluster/boot/dns-address';
import { fitOf, Image } from '../../lib/cluster/boot/fit';
import { taintsIn } from '../../lib/cluster/boot/taints';
import { describesCluster, proxyOf, readUserData } from '../../lib/cluster/boot/user-data';
import { ANYTHING } from '../../lib/network/unknown-text';

type Content = string | Buffer;

const base64 = (content: Content) => Buffer.from(content).toString('base64');
const read = (content: Content) => readUserData(base64(content))!;

const CLUSTER = { name: 'lab', endpoint: 'https://lab.example.com', certificateAuthority: base64('the certificate') };

const CONFIG = `apiVersion: node.eks.aws/v1alpha1
kind: NodeConfig
spec:
  cluster:
    name: lab
    apiServerEndpoint: ${CLUSTER.endpoint}
    certificateAuthority: ${CLUSTER.certificateAuthority}
    cidr: 172.20.0.0/16
`;
const TOML = `[settings.kubernetes]
cluster-name = "lab"
api-server = "${CLUSTER.endpoint}"
cluster-certificate = "${CLUSTER.certificateAuthority}"
`;
const JOIN = '/etc/eks/bootstrap.sh lab';

const script = (...lines: string[]) => `#!/bin/bash\n${lines.join('\n')}\n`;
const ofConfig = (text: string) => `Content-Type: application/node.eks.aws\n\n${text}`;
const ofScript = (text: string) => `Content-Type: text/x-shellscript; charset="us-ascii"\n\n${text}`;
const encoded = (text: Content) => `Content-Type: text/x-shellscript\nContent-Transfer-Encoding: base64\n\n${base64(text)}`;
const mime = (...parts: string[]) => `MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary="=B="\n\n${parts.map((part) => `--=B=\n${part}\n`).join('')}--=B=--\n`;

const SOUND = mime(ofConfig(CONFIG), ofScript(script('true')));
const withConfig = (text: string) => mime(ofConfig(text));
const WITH_KUBELET = `${CONFIG}  kubelet:\n`;

function verdictOn(content: Content, image: Image) {
  const fit: any = fitOf(read(content), image, CLUSTER);
  return [fit.verdict, fit.fault?.code, fit.fault?.field, fit.doubt].filter(Boolean).join(' ');
}

describe('Amazon Linux 2023', () => {
  test.each<[string, Content]>([
    ['MIME', SOUND],
    ['a bare NodeConfig', `---\n${CONFIG}`],
    ['a bare NodeConfig in JSON', JSON.stringify({
      apiVersion: 'node.eks.aws/v1alpha1',
      kind: 'NodeConfig',
      spec: { cluster: { name: 'lab', apiServerEndpoint: CLUSTER.endpoint, certificateAuthority: CLUSTER.certificateAuthority, cidr: '172.20.0.0/16' } },
    })],
    ['CRLF', SOUND.replaceAll('\n', '\r\n')],
    ['gzip', gzipSync(SOUND)],
    ['base64 of gzip', base64(gzipSync(SOUND))],
    ['a NodeConfig in base64 that no header declares', withConfig(base64(CONFIG))],
    ['a folded header', SOUND.replace('mixed; ', 'mixed;\n  ')],
    ['spaces after the boundaries', SOUND.replace(/^--=B=.*/gm, '$& ')],
    ['text before the first boundary', SOUND.replace('\n\n--', '\n\nThis is MIME.\n--')],
    ['an opening boundary in place of the closing one', SOUND.replace('--=B=--', '--=B=')],
    ['fields in two documents', mime(ofConfig(CONFIG.replace(/ +cidr.*/, '')), ofConfig(CONFIG.replace(/ +name.*/, '')))],
    ['a field that nodeadm does not know', withConfig(`${CONFIG}  kubelett: 1\n`)],
    ['the old script beside a NodeConfig', mime(ofConfig(CONFIG), ofScript(script('/etc/eks/bootstrap.sh other')))],
  ])('takes %s', (_, content) => expect(verdictOn(content, 'al2023')).toBe('fits'));

  test.each<[string, Content, string]>([
    ['an empty first line', `\n${SOUND}`, 'bad-mime-header'],
    ['a #! line above MIME', `#!/bin/bash\n${SOUND}`, 'bad-mime-header'],
    ['indented MIME', SOUND.replace(/^/gm, '  '), 'bad-mime-header'],
    ['a boundary that needs quotes', SOUND.replace('"=B="', '=B='), 'bad-mime-header'],
    ['another boundary than the header names', SOUND.replace('"=B="', '"A"'), 'no-boundary'],
    ['no closing boundary', SOUND.replace('--=B=--', ''), 'no-last-boundary'],
    ['a script right under its header', SOUND.replace('"\n\n#!', '"\n#!'), 'bad-part-header'],
    ['a broken type of another part', SOUND.replace('"us-ascii"', '"us-ascii'), 'bad-part-header'],
    ['a NodeConfig in the part of a script', mime(ofScript(CONFIG)), 'misplaced-node-config'],
    ['a tab as indent', withConfig(CONFIG.replace('    cidr', '\tcidr')), 'bad-yaml'],
    ['a placeholder that was not filled', withConfig(CONFIG.replace('name: lab', 'name: {{name}}')), 'bad-yaml'],
    ['another apiVersion', withConfig(CONFIG.replace('v1alpha1', 'v1')), 'bad-api-version'],
    ['flags as one string', withConfig(`${WITH_KUBELET}    flags: --v=2\n`), 'wrong-type spec.kubelet.flags'],
    ['a list for a mapping', withConfig(`${WITH_KUBELET}    config: [a]\n`), 'wrong-type spec.kubelet.config'],
    ['a CA that is not base64', withConfig(CONFIG.replace(CLUSTER.certificateAuthority, '<ca>')), 'wrong-type spec.cluster.certificateAuthority'],
    ['a number in a variable, whose name stays secret', withConfig(`${CONFIG}  instance: { environment: { default: { SECRET: 1 } } }\n`), 'wrong-type spec.instance.environment'],
    ['no range', withConfig(CONFIG.replace(/ +cidr.*/, '')), 'incomplete-node-config'],
    ['the old script', script(JOIN), 'old-script'],
  ])('refuses %s', (_, content, fault) => expect(verdictOn(content, 'al2023')).toBe(`wrong ${fault}`));

  test.each<[string, Content, string]>([
    ['brackets that are indented too little', withConfig(`${WITH_KUBELET}    flags: [\n    "--v=2"\n    ]\n`), 'unsure yaml'],
    ['a line that holds only a tab', withConfig(`${CONFIG}\t\n`), 'unsure yaml'],
    ['a script that runs nodeadm', mime(ofScript(script('cat >c <<END', CONFIG, 'END', 'nodeadm init -c file://c'))), 'unsure misplaced-node-config'],
    ['a script that fetches more', script('curl https://example.com | sh'), 'unsure no-node-config'],
  ])('is unsure of %s', (_, content, verdict) => expect(verdictOn(content, 'al2023')).toBe(verdict));
});

test.each<[Image, string, Content, string]>([
  ['al2', 'a script', script(JOIN), 'fits'],
  ['al2', 'options before the name', script('/etc/eks/bootstrap.sh --use-max-pods false "lab"'), 'fits'],
  ['al2', 'a part in base64', mime(encoded(script(JOIN))), 'fits'],
  ['al2', 'a cloud-config', `#cloud-config\nruncmd:\n  - ${JOIN}\n`, 'fits'],
  ['al2', 'no #! line', JOIN, 'wrong not-a-script'],
  ['al2', 'a byte-order mark', `\uFEFF${script(JOIN)}`, 'wrong not-a-script'],
  ['al2', 'a part with no #! line', mime(ofScript(JOIN)), 'unsure not-a-script'],
  ['al2', 'a name in a variable', script('/etc/eks/bootstrap.sh "$NAME"'), 'unsure variables'],
  ['al2', 'another API', script(`${JOIN} --apiserver-endpoint 'https://other.example.com'`), 'wrong other-cluster'],
  ['al2', 'a value from a command', script('/etc/eks/bootstrap.sh --b64-cluster-ca $(aws eks describe-cluster) lab'), 'fits'],
  ['al2', 'a call for each of two clusters', script(`if true; then /etc/eks/bootstrap.sh other; else ${JOIN}; fi`), 'unsure variables'],
  ['al2023', 'a name that looks like a number', withConfig(CONFIG.replace('name: lab', 'name: e1')), 'wrong other-cluster'],
  ['al2023', 'options before init', script('nodeadm --config-source file:///c init'), 'unsure'],
  ['windows', 'more after the name', '<powershell>& $Script -EKSClusterName "lab"; exit</powershell>', 'unsure'],
  ['windows', 'a name from a command', '<powershell>\n& $Script -EKSClusterName (Get-Content name)\n</powershell>', 'unsure'],
  ['bottlerocket', 'the three settings', TOML, 'fits'],
  ['bottlerocket', 'a label with the name of a setting', `[settings.kubernetes.node-labels]\ncluster-name = "other"\n${TOML}`, 'fits'],
  ['bottlerocket', 'a table twice', `${TOML}[settings.kubernetes]\nmax-pods = 9\n`, 'wrong not-toml'],
  ['bottlerocket', 'MIME', mime(ofScript(TOML)), 'wrong not-toml'],
  ['bottlerocket', 'no certificate', TOML.replace(/cluster-cert.*/, ''), 'wrong incomplete-settings'],
  ['bottlerocket', 'a setting that we do not know', `${TOML}max-pod = 9\n`, 'unsure settings'],
  ['windows', 'another name', '<powershell>\n& $EKSBootstrapScriptFile -EKSClusterName "other"\n</powershell>', 'wrong other-cluster'],
  ['other', 'another name in a NodeConfig', withConfig(CONFIG.replace('name: lab', 'name: other')), 'wrong other-cluster'],
  ['other', 'a NodeConfig that fits', SOUND, 'unsure'],
])('%s with %s', (image, _, content, verdict) => expect(verdictOn(content, image)).toBe(verdict));

describe('the bootstrap script asks EKS for the API', () => {
  const answerFor = (line: string) => describesCluster(read(script(line)));

  test.each([
    JOIN, `sudo -E bash -x ${JOIN} >log 2>&1`, `true && KEY="a b" ${JOIN}`, `if true; then ${JOIN}; fi`, `${JOIN} # --apiserver-endpoint $URL`,
    `echo "a # b"; ${JOIN}`, `cat >f <<END\nit's text\nEND\n${JOIN}`,
  ])('in %j', (line) => expect(answerFor(line)).toBe('yes'));

  test.each([
    `timeout 600 ${JOIN}`, `sudo -u root ${JOIN}`, `sh -c '${JOIN}'`, `bash <<END\n${JOIN}\nEND`, `cat >/opt/join <<END\n${JOIN}\nEND\nbash /opt/join`,
    `cat >/etc/systemd/system/join.service <<END\nExecStart=${JOIN}\nEND`, `echo "${JOIN}" | sh`,
  ])('perhaps in %j', (line) => expect(answerFor(line)).toBe('maybe'));

  test.each([
    `# ${JOIN}`, `true # ; ${JOIN}`, `echo "first; ${JOIN}"`, `sed -i s/a/b/ ${JOIN}`, `cat >notes <<'END'\n${JOIN}\nEND`, `${JOIN} $FLAGS`,
    `${JOIN} \\\n  --apiserver-endpoint https://lab`, `export APISERVER_ENDPOINT=https://lab\n${JOIN}`, `${JOIN} --kubelet-extra-args "--v=2\n" $MORE`,
    `old() { ${JOIN}; }\n${JOIN} --apiserver-endpoint https://lab`,
  ])('not in %j', (line) => expect(answerFor(line)).toBe('no'));
});

test.each([
  ['damaged gzip', gzipSync(SOUND).subarray(0, 40)],
  ['gzip of more than 256 KB', gzipSync('\n'.repeat(2 ** 21))],
])('%s is not read', (_, content) => expect(read(content)).toBeUndefined());

describe('a proxy', () => {
  const SET = 'export HTTPS_PROXY=http://proxy.example.com:3128';
  const hasProxy = (content: Content) => proxyOf(read(content)).proxied ?? false;

  test.each<[string, (line: string) => Content]>([
    ['a script', script],
    ['gzip', (line) => gzipSync(script(line))],
    ['a part in base64', (line) => mime(encoded(script(line)))],
    ['a part in base64 of gzip', (line) => mime(encoded(gzipSync(script(line))))],
    ['a file that a script decodes', (line) => script(`echo ${base64(line)} | base64 -d >>/etc/environment`)],
    ['a file of a cloud-config', (line) => `#cloud-config\nwrite_files:\n  - encoding: gz+b64\n    content: ${base64(gzipSync(line))}\n`],
  ])('is seen in %s, but not in a comment there', (_, wrap) => expect([hasProxy(wrap(SET)), hasProxy(wrap(`true # ${SET}`))]).toEqual([true, false]));

  test.each(['unset http_proxy https_proxy', 'export https_proxy=""', 'echo "no https_proxy needed"'])('is not set by %s', (line) => {
    expect([hasProxy(script(line)), hasProxy(script(SET, line))]).toEqual([false, true]);
  });
});

describe('taints', () => {
  const BATCH = [{ key: 'team', value: 'batch', effect: 'NoSchedule', isFromUserData: true }];
  const FLAG = '--register-with-taints=team=batch:NoSchedule';

  test.each<[string, Content, object[] | undefined]>([
    ['a flag', script(`${JOIN} --kubelet-extra-args '${FLAG},soft:PreferNoSchedule'`), BATCH],
    ['a flag in a NodeConfig', withConfig(`${WITH_KUBELET}    flags: ["${FLAG}"]\n`), BATCH],
    ['the kubelet\'s configuration', withConfig(`${WITH_KUBELET}    config: { registerWithTaints: ${JSON.stringify(BATCH)} }\n`), BATCH],
    ['Bottlerocket\'s settings', `${TOML}[settings.kubernetes.node-taints]\nteam = ["batch:NoSchedule"]\n`, BATCH],
    ['a comment', script(`${JOIN} # ${FLAG}`), []],
    ['escaped quotes', script(`${JOIN} --kubelet-extra-args "--register-with-taints=\\"team=batch:NoSchedule\\""`), undefined],
    ['a variable', script(`${JOIN} --kubelet-extra-args --register-with-taints=$LIST`), undefined],
    ['a value of the deployment', script(`${JOIN} --kubelet-extra-args --register-with-taints=${ANYTHING}:NoSchedule`), undefined],
    ['two flags', script(`${JOIN} --kubelet-extra-args '${FLAG} --register-with-taints='`), undefined],
    ['a call of kubectl', script('kubectl taint node self a=b:NoSchedule'), undefined],
  ])('in %s', (_, content, taints) => expect(taintsIn(read(content))).toEqual(taints));
});

test.each<[Image, Content, string[] | undefined]>([
  ['al2', script(`${JOIN} --kubelet-extra-args '--node-labels=team=a,node-role.kubernetes.io/worker='`), ['node-role.kubernetes.io/worker']],
  ['al2', script(`${JOIN} --kubelet-extra-args '--node-labels=node.kubernetes.io/lifecycle=spot,topology.kubernetes.io/zone=a'`), undefined],
  ['al2', script(JOIN, 'echo --node-labels=kubernetes.io/role=x'), undefined],
  ['al2023', withConfig(`${WITH_KUBELET}    flags: ["--node-labels=k8s.io/team=a"]\n`), ['k8s.io/team']],
  ['al2023', withConfig(`${WITH_KUBELET}    flags: ["--node-labels=notk8s.io/team=a"]\n`), undefined],
  ['bottlerocket', `${TOML}[settings.kubernetes.node-labels]\n"kubernetes.io/role" = "x"\n`, ['kubernetes.io/role']],
])('on %s the kubelet refuses the labels of %j: %j', (image, content, labels) => {
  expect(fitOf(read(content), image, CLUSTER)).toEqual(labels ? { verdict: 'wrong', fault: { code: 'refused-label', labels } } : { verdict: 'fits' });
});

describe('the DNS address', () => {
  const TOLD = `${JOIN} --apiserver-endpoint ${CLUSTER.endpoint} --b64-cluster-ca ${CLUSTER.certificateAuthority}`;

  test.each<[string, Image, Content, unknown]>([
    ['a script that asks EKS', 'al2', script(JOIN), undefined],
    ['a script that need not ask', 'al2', script(TOLD), 'guessed'],
    ['a script that is given the range', 'al2', script('export SERVICE_IPV4_CIDR=10.9.0.0/16', TOLD), undefined],
    ['a script with more options in a variable', 'al2', script(`${TOLD} $MORE`), undefined],
    ['an option', 'al2', script(`${TOLD} --dns-cluster-ip 10.9.0.10`), { address: '10.9.0.10' }],
    ['the range of a NodeConfig', 'al2023', SOUND, { address: '172.20.0.10', range: '172.20.0.0/16' }],
    ['the kubelet\'s configuration', 'al2023', withConfig(`${WITH_KUBELET}    config: { clusterDNS: [169.254.20.10] }\n`), { address: '169.254.20.10' }],
    ['a setting', 'bottlerocket', `${TOML}cluster-dns-ip = "10.9.0.10"\n`, { address: '10.9.0.10' }],
  ])('from %s', (_, image, content, address) => expect(dnsAddressOf(read(content), image)).toEqual(address));
});
