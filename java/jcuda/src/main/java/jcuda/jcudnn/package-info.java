/** cuDNN: the layers of neural networks. */
@NullMarked
package jcuda.jcudnn;

import org.jspecify.annotations.NullMarked;
