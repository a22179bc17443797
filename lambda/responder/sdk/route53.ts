export { describeDns } from '../../../lib/aws/describe-dns';
